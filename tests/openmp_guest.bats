#!/usr/bin/env bats
# OpenMP programs run unchanged under the tool, on libgomp and libomp, and a planted imbalance is
# still measured rightly after whatever else they did.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's and the inner shell's
load helpers
load truth
load guest
load openmp

PROGRAMS=tests/programs/openmp
# Some tests have more threads than there are cores.
export OMP_WAIT_POLICY=passive

# program COMPILER FILE [FLAG...]
program() {
    compile_with "$1" "$PROGRAMS/$2" -I"$PSC_SOURCE" "${@:3}"
}

# on_both_runtimes FUNCTION [ARGUMENT...]: calls it with CC and CXX set for each.
on_both_runtimes() {
    CC=gcc CXX=g++ "$@"
    needs clang
    CC=clang CXX=clang++ "$@"
}

# undisturbed STATUS LAUNCH...: ends_unchanged, repeated as in measure_when until the program's own
# log shows no thread that the machine delayed.
undisturbed() {
    local attempts=10
    echo "${*:2}"
    while ((attempts-- > 0)); do
        [[ -z ${PSC_BUSY-} ]] || flock "$PSC_BUSY" true
        rm -rf bare log
        ends_unchanged "$@"
        jq -sc . log | tee truth.json
        if logged 'all(.delay | fabs < 0.004)'; then return; fi
    done
    echo "the machine is too busy: every run logged a delay"
    return 1
}

# only_finding KEY FILE MARK [TEAMS]: the one OpenMP finding is at the mark, because of thread 0,
# and as long as in the log, to which so many teams wrote side by side. Starting a program,
# as Python's, is serial code that it does not log.
only_finding() {
    threads_agree --arg key "$1" --arg file "$PROGRAMS/$2" --argjson teams "${4:-1}" \
        --argjson line "$(line_of "$PROGRAMS/$2" "$3")" '
        ($truth[0] | map(select(.wait > 0)) | group_by(.thread)) as $log
        # No log shows a thread that the machine was slow to wake.
        | (openmp | map(select(.refined or (.key == "OmpStartupShutdown" and .seconds < 0.04) | not).key)
           - ["OmpSerialCode"] == [$key]) and (the($key)
        | (.file | endswith($file)) and .line == $line and late_threads == [0]
          and .threads == ($log | map(.[0].thread))
          and (.seconds | about($log | map(map(.wait) | add / $teams) | mean)))'
}

# finds_uneven_region [TEAMS]
finds_uneven_region() {
    only_finding OmpImbalanceRegion planted.h 'the uneven region' "$@"
}

# measures LAUNCH...: a whole report of one process, with its uneven region.
measures() {
    undisturbed 0 "$@"
    holds '.run | .complete and .ranks == 1 and .threads >= 2'
    finds_uneven_region "${TEAMS:-1}"
}

# team MODE
team() {
    measures "$(program "$CC" teams.c)" "$1"
}

# constructs OUTPUT MODE
constructs() {
    undisturbed 0 "$(program "$CC" constructs.c)" "$2"
    [[ $(<out) == "$1" ]]
    holds '.run.complete'
    only_finding OmpImbalanceBarrier constructs.c 'the uneven barrier'
}

@test "OpenMP guest: loop schedules" { on_both_runtimes constructs '4950 4950 1717 653622' schedules; }
@test "OpenMP guest: taskloop" { on_both_runtimes constructs '5650 99 1683 5050' taskloop; }
@test "OpenMP guest: task reductions" {
    on_both_runtimes constructs '4950 9900 29700 8' task_reductions
}
@test "OpenMP guest: a detached task" { on_both_runtimes constructs '1 42 0 0' detach; }
@test "OpenMP guest: task dependences" { on_both_runtimes constructs '653622 49875392 653622 0' depend; }
@test "OpenMP guest: untied tasks" { on_both_runtimes constructs '4950 100 0 0' untied; }
@test "OpenMP guest: recursive tasks" { on_both_runtimes constructs '377 0 0 0' recursion; }
@test "OpenMP guest: copyprivate" { on_both_runtimes constructs '4950 4950 0 0' copyprivate; }
@test "OpenMP guest: doacross loops" { on_both_runtimes constructs '40626134 0 0 0' doacross; }
@test "OpenMP guest: nest locks" { on_both_runtimes constructs '600 200 0 0' nest_locks; }

@test "OpenMP guest: nested regions" { TEAMS=2 on_both_runtimes team nested; }
@test "OpenMP guest: changing team sizes" { on_both_runtimes team sizes; }
@test "OpenMP guest: regions of several pthreads" { TEAMS=2 on_both_runtimes team pthreads; }
@test "OpenMP guest: fork" { on_both_runtimes team forks; }

cancellation() {
    OMP_CANCELLATION=true team cancellation
    grep -qx '0 passed' out
}
@test "OpenMP guest: cancellation" { on_both_runtimes cancellation; }

tasks_in_barrier() {
    undisturbed 0 "$(program "$CC" teams.c)" tasks_in_barrier
    no_openmp_finding
}
@test "OpenMP guest: running tasks in a barrier is no waiting" { on_both_runtimes tasks_in_barrier; }

objects() {
    measures "$(program "$CXX" objects.cpp)"
    grep -qx '0 alive, 0 damaged, 52 caught, sum 364' out
}
@test "OpenMP guest: C++ exceptions and firstprivate objects" { on_both_runtimes objects; }

# ends STATUS MODE FILTER
ends() {
    undisturbed "$1" "$(program "$CC" teams.c)" "$2"
    holds ".run | .exit_status == $1 and $3"
    finds_uneven_region
}
@test "OpenMP guest: exit inside a region" { on_both_runtimes ends 3 exits '.ranks == 1'; }
@test "OpenMP guest: a killed program gets a partial report" {
    on_both_runtimes ends 137 killed '(.complete | not)'
}

one_thread() {
    rm -rf bare
    OMP_NUM_THREADS=1 unchanged "$(program "$CC" teams.c)" plain
    holds '.run.complete and .run.threads == 1 and .findings == []'
}
@test "OpenMP guest: one thread has no finding" { on_both_runtimes one_thread; }

# library [FLAG...]
library() {
    program "$CC" library.c -shared -fPIC "$@"
}

# loader [FLAG...]
loader() {
    MPI=none MPICC=cc compile "$PROGRAMS/loader.c" "$@"
}

loaded_locally() {
    measures "$(loader)" "$(library)" solve
    measures python3 -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1]).solve()' "$(library)"
}
@test "OpenMP guest: a runtime from dlopen, in C and Python" { on_both_runtimes loaded_locally; }

in_constructor() {
    measures "$(loader)" "$(library -DAT_LOAD)"
    measures "$(loader -Wl,--no-as-needed "$(library -DAT_LOAD)")"
}
@test "OpenMP guest: a region in a library's constructor" { on_both_runtimes in_constructor; }

# reloading: sets RELOADER, and CONSTRUCTOR to a library that it can load.
reloading() {
    RELOADER=$(MPI=none MPICC=cc compile "$PROGRAMS/reloader.c")
    CONSTRUCTOR=$(program "$CC" constructor.c -shared -fPIC \
        "$(program "$CC" constructor.c -shared -fPIC -DHELPER)")
}

calls_during_dlopen() {
    local strategy
    reloading
    for strategy in all MPI; do
        diagnose --strategy=$strategy -- timeout 20 "$RELOADER" "$CONSTRUCTOR"
        [[ $(<out) == 'counted 5' ]]
    done
}
@test "OpenMP guest: a constructor's team calls from another library, measured or not" {
    on_both_runtimes calls_during_dlopen
}

@test "OpenMP guest: a closed library is unloaded, and can come back" {
    CC=gcc reloading
    unchanged "$RELOADER" libgomp.so.1 "+$CONSTRUCTOR" "+$CONSTRUCTOR"
    [[ $(<out) == $'counted 5\ncounted 5' ]]
}

# unusual COMPILER MODE
unusual() {
    rm -rf bare
    unchanged "$(program "$1" unusual.c)" "$2"
}

@test "OpenMP guest: teams that are not measured are neither serial code nor the program's threads" {
    unusual gcc crowd
    holds '(.run.complete | not) and all(.findings[]; .key != "OmpSerialCode")'
    needs clang
    unusual clang league
    holds '.run.ranks == 1 and all(.findings[]; .key != "OmpSerialCode")'
    unusual clang helpers
    holds '.run.threads == 2'
}

@test "hybrid: a team meets a new barrier during MPI_Init" {
    use_mpi openmpi
    unchanged "$MPIRUN" -n 1 "$(compile "$PROGRAMS/during_init.c" -fopenmp -I"$PSC_SOURCE")"
    grep -qx 'the segment moved' err
    holds '.run | .complete and .jobs == 1'
}

@test "OpenMP guest: GCC's code on libomp is counted once" {
    needs clang
    local mixed
    mixed=$(program gcc teams.c -Wl,--as-needed "$(clang -print-file-name=libomp.so.5)")
    [[ $(ldd "$mixed") == *libomp* && $(ldd "$mixed") != *libgomp* ]]
    measures "$mixed" sizes
}

# beside_other_tool LAUNCH...
beside_other_tool() {
    undisturbed 0 "$@" plain
    grep -qx 'the other tool saw region 1' out
    grep -qx 'the other tool saw 1 in all' out
    holds 'any(.run.notes[]; contains("Another tool")) and .findings == []'
    run ! grep -q 'nothing found' err
}

@test "OpenMP guest: another OMPT tool keeps working" {
    needs clang
    local tool
    tool=$(program clang other_tool.c -shared -fPIC)
    beside_other_tool env OMP_TOOL_LIBRARIES="$tool" "$(program clang teams.c)"
    beside_other_tool "$(program clang teams.c -Wl,--no-as-needed "$tool")"
}

@test "OpenMP guest: where sampling is forbidden, the rest works and a note says so" {
    mkdir forbidden
    printf '#!/bin/sh\nexec "$WRAPPER" "$FRONTEND" "$@"\n' >forbidden/psc_frontend
    chmod +x forbidden/psc_frontend
    WRAPPER=$(program gcc no_sampling.c) FRONTEND=$PSC_BUILD/bin/psc_frontend \
    PATH=$PWD/forbidden:$PATH on_both_runtimes without_sampling
}

without_sampling() {
    team plain
    holds 'any(.run.notes[]; contains("perf_event"))'
}

# Sets HYBRID to the launch line of hybrid.c, but for its modes.
use_hybrid() {
    use_mpi openmpi
    HYBRID=("$MPIRUN" -n 2 --bind-to none
        "$(MPI=$CC OMPI_CC=$CC compile "$PROGRAMS/hybrid.c" -fopenmp -I"$PSC_SOURCE")")
}

# hybrid MODE
hybrid() {
    use_hybrid
    undisturbed 0 "${HYBRID[@]}" "$1"
    holds '.run | .complete and .jobs == 1 and .ranks == 2 and .threads == 2'
}

uneven_rank() {
    REGION_BEFORE_INIT=1 hybrid uneven_rank
    finds_uneven_region
    threads_agree 'the("OmpImbalanceRegion").ranks == [1]'
}
@test "hybrid: a region before MPI_Init, and imbalance on one rank" { on_both_runtimes uneven_rank; }

# waits_in_mpi MODE
waits_in_mpi() {
    hybrid "$1"
    threads_agree 'the("LateSender")
        | .ranks == [1] and (.seconds | about($truth[0] | map(.wait) | add))'
    no_openmp_finding
}
@test "hybrid: a wait in master is MPI's alone" { on_both_runtimes waits_in_mpi mpi_in_master; }
@test "hybrid: a wait between regions is MPI's alone" {
    on_both_runtimes waits_in_mpi mpi_between_regions
}

# searches STRATEGY KEYS: those of the program's two bottlenecks that it finds.
searches() {
    diagnose --strategy="$1" -- "${HYBRID[@]}" uneven_rank mpi_between_regions
    holds --argjson keys "$2" '[.findings[].key] as $found
        | ($keys - $found) == []
          and ($found | any(startswith("Omp"))) == ($keys | any(startswith("Omp")))
          and ($found | any(test("^(Mpi|Late)"))) == ($keys | any(test("^Late")))'
}

@test "hybrid: a strategy finds its own family, and the default both" {
    CC=gcc use_hybrid
    searches OMP '["OmpImbalanceRegion"]'
    searches MPI '["LateSender"]'
    searches all '["LateSender", "OmpImbalanceRegion"]'
}
