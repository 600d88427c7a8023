#!/usr/bin/env bats
# Every OpenMP example gets its finding from each compiler, and its fixed variant gets none.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth
load openmp

# Two spinning threads on one core would take a time slice for each barrier.
export OMP_PROC_BIND=true

# A run this short has a finding where a thread loses 0.02 s. The premises keep clear of that.
LITTLE=0.012 MUCH=0.03

setup() {
    (($(nproc) >= 2)) || skip "the threads are bound to two cores"
    cd "$BATS_TEST_TMPDIR" || return
}

# The logged time that a finding of this key reports.
cost_of() {
    case $1 in
    OmpStartupShutdown | OmpTaskTooFine) echo '(.elapsed - .work)' ;;
    *) echo '.wait' ;;
    esac
}

# What the log shows unless the machine took a core away: no time is lost but to the bottleneck.
premise_of() {
    local cost
    cost=$(cost_of "$1")
    echo "any($cost > $MUCH) and all($cost > $MUCH or $cost < $LITTLE)
        and all(.elapsed - .work - $cost < 0.005)"
}

# found COMPILER SOURCE KEY CALL FUNCTION THREADS LATE_THREADS: where the runtime picks who works,
# THREADS is null and the log tells. LATE_THREADS is a jq filter of the threads that lose time.
# Some 50 ns of the runtime's own code lie between its hooks and a body, and count as work.
found() {
    local source=$2 key=$3 threads=$6 late=$7 call=$4 name=$5 cost mark=culprit
    cost=$(cost_of "$key")
    # GCC leaves no trace of master.
    [[ $key != OmpSequentialMaster || $1 == clang ]] || mark='where they wait' call='omp barrier'
    [[ $1 != gfortran ]] || name=$(basename "$source" .f90)::$name

    measure_when "$(premise_of "$key")" -- "$(compile_with "$1" "$source")"
    threads_agree --arg key "$key" --arg call "$call" --arg function "$name" --arg source "$source" \
        --argjson line "$(line_of "$source" "$mark")" --argjson threads "$threads" "
        (\$truth[0] | map(select($cost > $MUCH))) as \$losers
        | (\$losers | map($cost) | mean) as \$seconds | (\$losers | map(.thread) | $late) as \$late"'
        | (the($key) | .evidence.tasks // .evidence.executions // 0) as $pieces
        | (if $pieces > 10000 then $pieces * 5e-8 else 0 end) as $unseen
        | (openmp | map(select(.refined | not).key) == [$key]) and (the($key)
        | .extent == "site" and (.call // "") == $call and .function == $function
          and (.file | endswith($source)) and .line == $line and .ranks == [0]
          and .threads == ($losers | map(.thread)) and ($threads == null or .threads == $threads)
          and ($late == null or late_threads == $late) and (.seconds | about($seconds) or about($seconds - $unseen))
          and .severity > 5 and .severity <= 100 and .confidence > 0.5 and .confidence <= 1
          and (.advice | length > 0) and (.evidence | length > 0))'
}

# found_and_fixed COMPILER SOURCE KEY CALL FUNCTION THREADS LATE_THREADS
found_and_fixed() {
    echo "$1 $2"
    found "$@"
    measure_when "all(.elapsed - .work < $LITTLE)" -- "$(compile_with "$1" "$2")" fixed
    no_openmp_finding
}

# example NAME KEY CALL FUNCTION THREADS LATE_THREADS
example() {
    found_and_fixed gcc "examples/openmp/$1.c" "${@:2}"
    needs gfortran
    found_and_fixed gfortran "examples/openmp/$1.f90" "${@:2}"
    needs clang
    found_and_fixed clang "examples/openmp/$1.c" "${@:2}"
}

THE_OTHER='map(1 - .) | sort'

@test "OpenMP: many short regions" {
    example startup_shutdown OmpStartupShutdown 'omp parallel' smooth '[0,1]' null
}

@test "OpenMP: imbalance in a region" {
    example imbalance_region OmpImbalanceRegion 'omp parallel' relax '[0]' '[1]'
}

@test "OpenMP: imbalance in a loop" {
    example imbalance_loop OmpImbalanceLoop 'omp for' sweep '[0]' '[1]'
}

@test "OpenMP: imbalance at a barrier" {
    example imbalance_barrier OmpImbalanceBarrier 'omp barrier' advance '[1]' '[0]'
}

@test "OpenMP: too few sections" {
    example too_few_sections OmpTooFewSections 'omp sections' solve null "$THE_OTHER"
}

@test "OpenMP: uneven sections" {
    example uneven_sections OmpUnevenSections 'omp sections' couple null "$THE_OTHER"
}

@test "OpenMP: work in master" {
    example sequential_master OmpSequentialMaster 'omp master' prepare '[1]' '[0]'
}

@test "OpenMP: work in single" {
    example sequential_single OmpSequentialSingle 'omp single' tabulate null "$THE_OTHER"
}

@test "OpenMP: work in ordered" {
    example sequential_ordered OmpSequentialOrdered 'omp ordered' save '[0,1]' null
}

@test "OpenMP: a critical section" {
    example critical OmpCritical 'omp critical' assemble null null
}

@test "OpenMP: a lock" {
    example lock OmpLock 'omp lock' insert null null
}

@test "OpenMP: frequent atomics" {
    example frequent_atomic OmpFrequentAtomic 'omp atomic' tally '[0,1]' null
}

@test "OpenMP: tasks that are too fine" {
    example task_too_fine OmpTaskTooFine 'omp task' move null null
}

@test "OpenMP: uneven tasks" {
    example task_imbalance OmpTaskImbalance 'omp task' search null "$THE_OTHER"
}

@test "OpenMP: serial code" {
    example serial_code OmpSerialCode '' refine '[1]' null
}
