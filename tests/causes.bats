#!/usr/bin/env bats
# The first cause of a wait is the planted code on the right ranks, its gain is that code's logged
# time, and the fixed program has no imbalance.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth
load cluster

SOURCES=tests/programs/causes
# In each step all computed for equally long.
EVEN='(map(.steps) | transpose | map(max - min) | add) < 0.03 * .[0].elapsed'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    use_mpi openmpi
    OPTIONS=() LAUNCH=(-n 2) TESTBED_HOSTS=() PREEMPTED=0.15
    export OMP_WAIT_POLICY=passive
}

# on_ranks COUNT: more ranks than cores, which the waiting ones give up.
on_ranks() {
    LAUNCH=(-n "$1" --bind-to none --mca mpi_yield_when_idle 1)
}

# run_planted PREMISE PROGRAM ARGUMENT...
run_planted() {
    local folder=$BATS_SUITE_TMPDIR/causes-$MPI
    local launcher=("$MPIRUN" "${LAUNCH[@]}")
    [[ $2 != threads ]] || launcher=(env OMP_PROC_BIND=spread)
    mkdir -p "$folder"
    make -s -C "$folder" -f "$PSC_SOURCE/$SOURCES/programs.mk" MPI="$MPI" "$2"
    "${TESTBED_HOSTS[@]}" measure_when "$1" "${OPTIONS[@]}" -- "${launcher[@]}" \
        "$folder/$2" "${@:3}"
}

# original PROGRAM [CASE]: the ranks lost their cores for only a share of the extra work's time.
original() {
    run_planted "(map(.off_cpu) | add) < $PREEMPTED * (map(.extra) | add)" "$@" original
}

# balanced VARIANT PROGRAM [CASE]
balanced() {
    run_planted "$EVEN" "${@:2}" "$1"
    holds '.run.ranks > 0 and all(.findings[]; .key != "LoadImbalance")'
}

# explained [JQ_OPTION...] FILTER: agrees, with some words for causes.
explained() {
    agrees "${@:1:$#-1}" '
        def extra: $truth[0] | map(.extra) | add;
        def about($logged): (. - $logged | fabs) <= 0.25 * $logged;
        def first_of($key): .findings | map(select(.key == $key))[0];
        def computes($function; $ranks):
            .activity == "computing" and .function == $function and .ranks == $ranks;
        '"${*: -1}"
}

# blames KEY FUNCTION LATE_RANKS: the first wait of that key is mostly due to that function, which
# is also the one imbalance, and comes before the waits that it gathers.
blames() {
    explained --arg key "$1" --arg function "$2" --argjson late "$3" '
        (first_of($key) | .refined and (.causes[0] | computes($function; $late) and .share > 0.6))
        and (the("LoadImbalance")
             | .function == $function and (.causes[0] | computes($function; $late)))
        and (.findings | map(.key) | index("LoadImbalance") < index($key))'
}

# gains SHARE BALANCED_SHARE: of the logged extra work, by removing it and by spreading it.
gains() {
    explained --argjson removed "$1" --argjson spread "$2" 'first_of("LoadImbalance")
        | (.gain_seconds | about($removed * extra))
          and (.balanced_gain_seconds | about($spread * extra))'
}

# plain CASE KEY FUNCTION LATE_RANKS: all of the extra work is there to gain.
plain() {
    original ranks "$1"
    blames "${@:2}"
    gains 1 0.5
    balanced fixed ranks "$1"
}

# at_line FILE MARK: the place of the imbalance.
at_line() {
    explained --arg file "/$1" --argjson line "$(line_of "$SOURCES/$1" "$2")" \
        'the("LoadImbalance") | (.file | endswith($file)) and .line == $line'
}

@test "extra work before common work, which runs during the wait" {
    original ranks before
    blames WaitAtNxN refine '[1]'
    gains 1 0.5
    at_line ranks.c '/* refining */'
    explained --argjson line "$(line_of $SOURCES/ranks.c '/* the sum */')" '
        (first_of("WaitAtNxN") | .gain_seconds | about(extra))
        and (the("LoadImbalance")
             | .ranks == [0] and (.seconds | about(extra))
               and (.parts[0] | .call == "MPI_Allreduce" and .line == $line)
               and (.causes[0] | (.seconds | about(extra))
                    and any(.stack[]; .function == "before")))'
    grep -q 'refine (ranks.c:[0-9]*) takes .* longer on rank 1' err
    balanced fixed ranks before
    balanced spread ranks before
}

@test "a helper that the common work calls too is skipped for its caller" {
    plain shared_helper WaitAtNxN refine_with_helper '[1]'
}

@test "extra work after common work" {
    plain after WaitAtNxN refine '[0]'
}

@test "more of the same work" {
    original ranks same_function
    explained 'the("LoadImbalance") | .causes[0] | .ranks == [1] and (.seconds | about(extra))'
    blames WaitAtNxN solve '[1]'
    gains 1 0.5
}

@test "steps that are shorter than the time between two samples" {
    plain short_steps WaitAtNxN refine '[1]'
}

@test "an imbalance that moves, at a collective call" {
    plain moving WaitAtNxN refine '[0,1]'
}

@test "an imbalance that moves, at MPI_Sendrecv" {
    plain moving_sendrecv LateSender refine '[0,1]'
}

@test "a non-blocking halo exchange" {
    plain halo LateSender refine '[1]'
}

@test "a late receiver" {
    plain late_receiver LateReceiver refine '[1]'
}

@test "an imbalance with no call but MPI_Finalize" {
    original ranks only_finalize
    blames WaitAtBarrier refine '[1]'
    gains 1 0.5
    explained 'first_of("WaitAtBarrier").call == "MPI_Finalize"'
    balanced fixed ranks only_finalize
}

@test "two causes on different ranks are two findings, the larger first" {
    original ranks two_causes
    explained '(first_of("WaitAtBarrier").causes[0] | computes("refine"; [1]))
        and (first_of("WaitAtNxN").causes[0] | computes("remesh"; [0]))
        and (.findings | map(select(.key == "LoadImbalance"))
             | map([.function, .ranks, .parts[0].call])
               == [["refine", [0], "MPI_Barrier"], ["remesh", [1], "MPI_Allreduce"]]
               and all(. as $found | .gain_seconds | about(log($found.causes[0].ranks)[0].extra)))'
    balanced fixed ranks two_causes
}

@test "the gain ends where another rank becomes the slowest" {
    original ranks runner_up
    blames WaitAtNxN refine '[1]'
    explained 'the("LoadImbalance").gain_seconds | about(extra - (log([0])[0].steps | add))'
}

# delayed CASE PREMISE: rank 1 is off the processor between the barrier and the sum.
delayed() {
    run_planted "$2" ranks "$1" original
    explained --argjson before "$(line_of $SOURCES/ranks.c '/* before the delay */')" \
        --argjson next "$(line_of $SOURCES/ranks.c '/* the sum */')" '
        first_of("WaitAtNxN") | (.refined | not) and (.gain_seconds | about(extra))
        and (.causes[0] | .activity == "off_cpu" and .ranks == [1] and .share > 0.6
             and .call == "MPI_Allreduce" and .line == $next
             and .after.call == "MPI_Barrier" and .after.line == $before)'
    not_found LoadImbalance
    balanced fixed ranks "$1"
}

@test "a delay in writing a file lies between its two calls" {
    delayed writing 'INDEX(.rank) | .["0"].off_cpu < 0.15 * .["1"].extra'
}

@test "a sleep lies between its two calls" {
    delayed sleeping 'INDEX(.rank) | .["0"].off_cpu < 0.15 * .["1"].extra'
}

# in_library NAME
in_library() {
    original ranks "$1"
    blames WaitAtNxN "refine_in_$1" '[1]'
    at_line library.c 'COMPUTE'
    explained --arg name "lib$1.so" 'the("LoadImbalance").module | endswith($name)'
    balanced fixed ranks "$1"
}

@test "a cause in a shared library" {
    in_library library
}

@test "a cause in a library that is opened after MPI_Init" {
    in_library plugin
}

@test "a cause in Fortran" {
    original mesh_fortran
    explained 'the("LoadImbalance").function | test("^(mesh::)?refine$")'
    blames WaitAtBarrier "$(jq -r '.findings[0].function' report.json)" '[1]'
    at_line mesh.f90 '! refining'
    balanced fixed mesh_fortran
}

@test "a cause in C++" {
    original mesh_cpp
    blames WaitAtBarrier 'mesh::Adaptive<3>::refine' '[1]'
    at_line mesh.cpp '// refining'
    balanced fixed mesh_cpp
}

@test "a cause on MPICH" {
    use_mpi mpich
    original ranks before
    blames WaitAtNxN refine '[1]'
    gains 1 0.5
}

@test "a cause under another leaf agent" {
    OPTIONS=(--maxcluster=1)
    plain before WaitAtNxN refine '[1]'
    holds '.run.leaf_agents == 2'
    original ranks moving_sendrecv
    blames LateSender refine '[0,1]'
}

@test "a cause on another host" {
    TESTBED_HOSTS=(in_testbed hosts 2)
    # Both hosts would bind their one rank to the same core.
    printf 'rank 0=node1 slot=0\nrank 1=node2 slot=1\n' >cores
    LAUNCH=(-n 2 -host 'node1,node2' --rankfile cores)
    # The agents of both hosts start on those cores too.
    PREEMPTED=0.4
    plain before WaitAtNxN refine '[1]'
    holds '.run.hosts == 2'
}

# Rank 0 waits for rank 1 alone, yet its cause is on rank 2. The two waits overlap, so the gain is
# at most that of one. Ranks that share a core also make each other wait, so it can be less.
chain() {
    on_ranks 3
    original ranks chain
    explained '(first_of("LateSender") | .ranks == [0, 1]
             and (.causes[0] | computes("refine"; [2])))
        and (the("LoadImbalance") | .ranks == [0, 1] and (.causes[0] | computes("refine"; [2]))
             and .gain_seconds > 0.4 * extra and .gain_seconds < 1.25 * extra)'
}

@test "--strategy=OMP looks for no imbalance between ranks" {
    OPTIONS=(--strategy=OMP)
    original ranks before
    holds '.findings == [] and (.mpi_calls | length > 0)'
}

@test "blame passes along a chain of three ranks" {
    chain
    balanced fixed ranks chain
}

@test "blame passes along a chain of three leaf agents" {
    OPTIONS=(--maxcluster=1)
    chain
}

@test "a cause on a sub-communicator has its rank in the world" {
    on_ranks 3
    original ranks subcommunicator
    blames WaitAtNxN refine '[2]'
    explained 'first_of("WaitAtNxN").ranks == [1]'
    balanced fixed ranks subcommunicator
}

@test "a wait off the critical path has its cause, and next to no gain" {
    on_ranks 3
    run_planted 'all(.extra < 0.8 * .elapsed and .off_cpu < 0.05 * .elapsed)' \
        ranks off_path original
    explained '(first_of("LateSender")
            | .ranks == [0] and (.seconds | about(extra))
              and (.causes[0] | computes("refine"; [1])))
        and all(first_of("LateSender", "LoadImbalance");
                .gain_seconds | . != null and . < 0.1 * extra)
        and (.findings | map(.key) | index("WaitAtNxN") < index("LoadImbalance"))
        and (first_of("WaitAtNxN") | .gain_seconds > 0.1 * extra
             and (.causes[0] | .activity == "off_cpu" and .ranks == [2]))'
    balanced fixed ranks off_path
}

@test "an MPI wait is blamed on the late rank's overloaded thread" {
    on_ranks 2
    original ranks hybrid
    explained 'first_of("WaitAtNxN") | .ranks == [0] and (.gain_seconds | about(extra))
        and (.causes[0] | computes("refine"; [1]) and .threads == [1] and .share > 0.6)'
    balanced fixed ranks hybrid
}

@test "an OpenMP imbalance has its function, thread and gains" {
    original threads loop
    explained '.findings[0] | (.key | startswith("OmpImbalance")) and .threads == [0]
        and (.gain_seconds | about(extra))
        and (.causes[0] | computes("refine"; [0]) and .threads == [1])'
    balanced fixed threads loop
    holds '.run.threads == 2 and all(.findings[].causes[0]; .activity != "computing")'
}

@test "a critical section and serial code have their gains" {
    original threads critical
    explained 'first_of("OmpCritical").gain_seconds | about(extra / 2)'
    original threads serial
    explained 'first_of("OmpSerialCode") | (.gain_seconds | about(extra))
        and .causes[0].function == "refine"'
}
