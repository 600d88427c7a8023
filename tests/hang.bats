#!/usr/bin/env bats
# Hangs, against what programs/hang.c says of itself before it gets stuck.
# shellcheck disable=SC2016 # jq has variables of its own
load helpers

HANG_TIME=0.4
ALARM='the program may hang'
ALL_CLEAR='the program has moved on'

teardown() {
    [[ -z ${FRONTEND-} ]] || { kill -TERM "$FRONTEND" && wait "$FRONTEND"; } || true
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { cat out err >&2 && return 1; }
        sleep 0.05
    done
}

# Optimised, its equal calls would share one address.
hang_program() {
    compile tests/programs/hang.c -O0
}

# start RANKS CASE [OPTION...]
start() {
    local program
    program=$(hang_program)
    rm -f report.* resume stop && : >out && : >err
    # Open MPI would take two seconds to end its ranks.
    OMPI_MCA_odls_base_sigkill_timeout=0 psc_frontend --propfile=report.psc \
        --hang-time=$HANG_TIME "${@:3}" -- "$MPIRUN" -n "$1" "$program" "$2" >out 2>err 3>&- &
    FRONTEND=$!
}

# finish: waits for the frontend, and leaves its exit status in ENDING.
finish() {
    ENDING=0
    wait "$FRONTEND" || ENDING=$?
    FRONTEND=
    cat out err >&2
    psc_report report.psc --format=json >report.json
}

has_logged() {
    (($(grep -c '^{' out) == $1))
}

# A busy machine can hold up the start for long enough to raise the alarm and to clear it.
open_alarms_are() {
    (($(grep -c "$ALARM" err) - $(grep -c "$ALL_CLEAR" err) == $1))
}

# hangs RANKS STUCK CASE [OPTION...]: each of STUCK ranks is reported in the call and at the line
# that it logged, waiting for the ranks that it logged, and that comes first.
hangs() {
    start "$1" "${@:3}"
    eventually has_logged "$2"
    eventually open_alarms_are 1
    sleep $HANG_TIME
    kill -TERM "$FRONTEND"
    finish
    open_alarms_are 1
    holds '.run.notes | any(test("interrupted by signal 15"))'
    grep '^{' out >truth.json
    holds --slurpfile truth truth.json --argjson limit $HANG_TIME '
        .run.wall_seconds as $wall
        | (.findings | map(select(.key == "Hang"))) as $hangs
        | .findings[:$hangs | length] == $hangs
          and all($hangs[]; .seconds >= $limit / 2 and .seconds <= $wall + 5)
          and ($hangs | map({call, line, ranks, awaited: [.causes[].ranks[]]}) | sort)
              == ($truth | group_by(.line) | map({call: .[0].call, line: .[0].line,
                  ranks: map(.rank) | sort, awaited: ([.[].awaited[]] - [-1] | unique)}) | sort)
          and all(.findings[] | select(.key != "Hang" and (.line | IN($truth[].line))); .refined)'
}

has_no_hang() {
    holds '(.mpi_calls | length > 0) and all(.findings[]; .key != "Hang")'
}

deadlock() {
    hangs 2 2 deadlock
    grep -E "$ALARM: .*rank 0 in MPI_Recv in \w+ \(hang.c:[0-9]+\), waiting for rank 1" err
    grep -Fx '1. No MPI communication completes [Hang]' err
    grep -E '^   state +rank 1 stuck for [0-9.]+ m?s, waiting for rank 0$' err
}

recovery() {
    start 2 recovering
    eventually grep -q "$ALARM.*rank 0 in MPI_Barrier.*waiting for rank 1" err
    touch resume
    eventually open_alarms_are 0
    touch stop
    finish
    ((ENDING == 0))
    holds '.run.complete and any(.findings[]; .key == "WaitAtBarrier" and .ranks == [0])'
    has_no_hang
}

# meets_time_limit RANKS CASE: with the hang time that follows from the limit.
meets_time_limit() {
    run -124 diagnose --time-limit=2 --maxcluster=1 -- "$MPIRUN" -n "$1" \
        "$(hang_program)" "$2"
    has_no_hang
    open_alarms_are 0
}

@test "openmpi: two ranks that receive from each other are named, and left running" {
    use_mpi openmpi
    deadlock
}

@test "mpich: two ranks that receive from each other are named, and left running" {
    use_mpi mpich
    deadlock
}

@test "openmpi: a reversed communicator, Waitall and four leaves: world ranks are awaited" {
    use_mpi openmpi
    hangs 4 3 reversed --maxcluster=1 --maxfan=2
}

@test "mpich: a reversed communicator, Waitall and four leaves: world ranks are awaited" {
    use_mpi mpich
    hangs 4 3 reversed --maxcluster=1 --maxfan=2
}

@test "openmpi: a collective call waits only for the missing rank, across leaves" {
    use_mpi openmpi
    hangs 3 2 collective --maxcluster=2
}

@test "mpich: a collective call waits only for the missing rank, across leaves" {
    use_mpi mpich
    hangs 3 2 collective --maxcluster=2
}

@test "openmpi: polling with and without sleeps is a hang" {
    use_mpi openmpi
    hangs 2 2 polling
}

@test "mpich: polling with and without sleeps is a hang" {
    use_mpi mpich
    hangs 2 2 polling
}

@test "openmpi: MPI_Finalize waits for the rank that is not there" {
    use_mpi openmpi
    hangs 2 2 finalize
}

@test "mpich: MPI_Finalize waits for the rank that is not there" {
    use_mpi mpich
    hangs 2 2 finalize
}

@test "openmpi: a hang is withdrawn when the program moves on" {
    use_mpi openmpi
    recovery
}

@test "mpich: a hang is withdrawn when the program moves on" {
    use_mpi mpich
    recovery
}

@test "openmpi: a run in which some ranks get on meets its time limit without a hang" {
    use_mpi openmpi
    meets_time_limit 3 healthy
}

@test "mpich: a run in which some ranks get on meets its time limit without a hang" {
    use_mpi mpich
    meets_time_limit 3 healthy
}

@test "openmpi: a long computation with no rank in MPI is no hang" {
    use_mpi openmpi
    meets_time_limit 2 computing
}

@test "mpich: a long computation with no rank in MPI is no hang" {
    use_mpi mpich
    meets_time_limit 2 computing
}
