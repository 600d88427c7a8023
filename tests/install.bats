#!/usr/bin/env bats
# An installed copy stands alone: moved, under a path with spaces, and for an ordinary user.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's and the inner shell's
load helpers

NOBODY=65534

# The folders of bats are closed to other users.
setup_file() {
    PLACE=$(mktemp -d "/tmp/psc install.XXXXXX")
    chmod 755 "$PLACE"
    (umask 022 && MAKEFLAGS='' make -s -C "$PSC_BUILD" install DESTDIR="$PLACE" prefix="/my tools")
    FRONTEND=$(find "$PLACE" -type f -name psc_frontend)
    export PLACE FRONTEND
}

teardown_file() {
    rm -rf "$PLACE"
}

setup() {
    cd "$(mktemp -d "$PLACE/my run.XXXXXX")" && chmod 777 .
}

# as_user COMMAND...: without privileges, and with empty folders over the source and build trees.
as_user() {
    local isolate=(unshare --mount)
    local demote=(setpriv --reuid="$NOBODY" --regid="$NOBODY" --clear-groups)
    if ((EUID != 0)); then
        isolate+=(--map-root-user)
        demote=(unshare --map-user="$EUID" --map-group="$(id -g)")
    fi
    "${isolate[@]}" sh -ec 'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@"' \
        sh "$PSC_BUILD" "$PSC_SOURCE" "${demote[@]}" \
        env -u PSC_BUILD -u PSC_SOURCE HOME="$PWD" TMPDIR=/tmp PATH="${FRONTEND%/*}:$PATH" \
        timeout -k 5 120 "$@"
}

diagnoses_alone() {
    use_mpi "$1"
    as_user true || skip "this system allows no mount namespace"
    [[ $(as_user id -u) != 0 ]]
    as_user test ! -e "$PSC_SOURCE/configure.ac"
    as_user test ! -e "$PSC_BUILD/bin"
    install -m 755 "$(compile examples/late_sender.c)" .

    as_user psc_frontend --propfile=report.psc -- "$MPIRUN" -n 2 ./late_sender
    as_user psc_report report.psc --format=json >report.json
    holds '.run | .complete and .ranks == 2'
    holds --argjson line "$(line_of examples/late_sender.c culprit)" \
        'any(.findings[]; .key == "LateSender" and .line == $line and .ranks == [1])'
    as_user xmllint --noout --nonet --schema "$(find "$PLACE" -name psc_report.xsd)" report.psc
}

@test "an installed copy diagnoses an Open MPI program, and the report fits the installed schema" {
    diagnoses_alone openmpi
}

@test "an installed copy diagnoses an MPICH program, and the report fits the installed schema" {
    diagnoses_alone mpich
}
