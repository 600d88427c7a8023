# Runs a test's commands in a private cluster of testbeds/.

# shellcheck disable=SC2034 # for the tests
TESTBEDS=$PSC_SOURCE/tests/testbeds

# in_testbed TESTBED [COUNT] COMMAND...: the command may be a function, and sees the functions and
# the exported variables. Skips the test if the testbed cannot run here.
in_testbed() {
    local status=0 functions=$PWD/.functions testbed=("$TESTBEDS/$1")
    [[ $1 != hosts ]] || { testbed+=("$2") && shift; }
    declare -f >"$functions"
    # shellcheck disable=SC2016 # the inner shell expands them
    PSC_SOURCE=$PSC_SOURCE PSC_BUILD=$PSC_BUILD timeout -k 1 120 "${testbed[@]}" bash -Eec '
        shopt -s extglob; source "$0"; trap "echo failed: \$BASH_COMMAND >&2" ERR; "$@"' \
        "$functions" "${@:2}" 2>.testbed.err 3>&- || status=$?
    ((status != 77)) || skip "$(<.testbed.err)"
    cat .testbed.err >&2
    return "$status"
}

# use_resident MPI: use_mpi, with programs/hosts/resident.c as ./resident.
use_resident() {
    use_mpi "$1"
    cp "$(compile tests/programs/hosts/resident.c)" resident
}

# await COMMAND...: waits until it succeeds.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never true: $*" >&2 && return 1; }
        sleep 0.05
    done
}

# printed COUNT PATTERN: so many lines of the file out match.
printed() {
    [[ $(grep -c -- "$2" out 2>/dev/null) == "$1" ]]
}

read_report() {
    psc_report "${1:-report.psc}" --format=json >report.json 2>/dev/null
}

# saw_all RANKS HOSTS ROUNDS: of resident.
saw_all() {
    # shellcheck disable=SC2016
    holds --argjson ranks "$1" --argjson hosts "$2" --argjson rounds "$3" '
        .run.complete and .run.ranks == $ranks and .run.hosts == $hosts and .run.lost_ranks == []
        and (.mpi_calls | map(select(.call == "MPI_Allreduce").count)) == [$ranks * $rounds]'
}

# has_note TEXT
has_note() {
    # shellcheck disable=SC2016
    holds --arg text "$1" '.run.notes | any(contains($text))'
}

no_agent_runs() {
    ! pgrep --runstates R,S,D,T -x psc_agent >/dev/null
}
