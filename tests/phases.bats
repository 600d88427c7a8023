#!/usr/bin/env bats
# Detected and marked phases, their efficiencies, and the options that choose among them.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth
load openmp

SOURCES=tests/programs/phases
API=$PSC_SOURCE/monitor/api

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    use_mpi openmpi
}

# planted PROGRAM CASE [OPTION...]: unless PREMISE says otherwise, no rank lost its core for 20 ms.
planted() {
    measure_when "${PREMISE:-all(.phase != \"run\" or .off_cpu < 0.02)}" "${@:3}" -- \
        "$MPIRUN" -n 2 "$(compile "$SOURCES/$1.c" -I "$PSC_SOURCE" -I "$API")" "$2"
}

# threaded [OPTION...]
threaded() {
    measure "$@" -- "$(compile_with gcc $SOURCES/threads.c -I "$PSC_SOURCE")"
}

# phases_agree [JQ_OPTION...] FILTER: agrees, with some words for phases. A phase's log has one
# entry for each rank.
phases_agree() {
    agrees "${@:1:$#-1}" '
        def logged($name): $truth[0] | map(select(.phase == $name)) | sort_by(.rank);
        def elapsed($name): logged($name) | map(.elapsed) | mean;
        def phase($name): .phases | map(select(.name == $name)) | select(length == 1)[0];
        def about($logged): (. - $logged | fabs) <= 0.1 * $logged + 0.005;
        def close_to($logged): (. - $logged | fabs) <= 0.05;
        # Planted waits last 60 ms or more; a rank that loses its core causes shorter ones.
        def waits: [.findings[] | select(.seconds > 0.03).key | select(test("^(Late|WaitAt)"))]
            | unique;
        def with_imbalance($key; condition):
            [the($key, "LoadImbalance") | condition] == [true, true];
        def at_all_times: [.from_seconds, .until_seconds, .growth] == [null, null, null];
        # At least as long as the other rank worked longer, and at most all the time in MPI.
        def waited_in($name; $rank): logged($name) as $log
            | (($log | map(.useful[0]) | max) - $log[$rank].useful[0]) as $least
            | all(.seconds, .severity / 100 * $log[$rank].elapsed;
                  . > 0.93 * $least and . < 1.07 * $log[$rank].mpi);
        def factors($useful; $elapsed; $prefix):
            (.[$prefix + "load_balance"] | close_to($useful | mean / max))
            and (.[$prefix + "communication"] | close_to($useful | max / $elapsed))
            and (.[$prefix + "parallel"] | close_to($useful | mean / $elapsed));
        def efficient_as($name): factors([logged($name)[].useful[]]; elapsed($name); "");
        def as_logged($name): phase($name)
            | (.seconds | about(elapsed($name))) and (.efficiency | efficient_as($name));
        '"${*: -1}" && return
    jq -c '.efficiency, .phases[]' report.json >&2
    return 1
}

iterations_agree() {
    phases_agree 'logged("main loop")[0].executions as $count
        | .run.iterations == $count and phase("main loop").iterations == $count'
}

counts_iterations() {
    PREMISE=true planted loops "$1"
    iterations_agree
}

three_phases_agree() {
    iterations_agree
    holds '.phases | map([.name, .kind])
        == [["start-up", "detected"], ["main loop", "detected"], ["shutdown", "detected"]]'
    phases_agree '.efficiency | efficient_as("run")'
    for name in start-up 'main loop' shutdown; do
        phases_agree --arg name "$name" 'as_logged($name)'
    done
}

# confined PHASE KEY RANK: that wait is the only one, and its severity is a share of that phase.
confined() {
    phases_agree --arg name "$1" --arg key "$2" --argjson rank "$3" '
        waits == [$key] and (the($key) | .ranks == [$rank] and waited_in($name; $rank))'
}

@test "iterations of a halo exchange, which calls its sites several times in each" {
    counts_iterations halo
    counts_iterations fields
}

@test "iterations of a loop with an inner loop of a fixed length" {
    counts_iterations regions
}

@test "iterations of a loop with output at every tenth step" {
    counts_iterations output
}

@test "a brief loop of more calls before it is not the main loop" {
    counts_iterations long_input
}

@test "a program that repeats no call has no iterations, yet an efficiency" {
    PREMISE='all(.phase != "run" or .elapsed - .mpi - .useful[0] < 0.03 * .elapsed)' \
        planted loops no_calls
    phases_agree '.run.iterations == null and all(.phases[]; .name != "main loop")
        and (.efficiency | efficient_as("run"))'
}

three_mpi_phases() {
    planted loops three_phases "$@"
    three_phases_agree
    phases_agree '.run.phase == null and .efficiency.omp_parallel == null
        and the("LateRoot").phase == "start-up" and the("WaitAtNxN").phase == null
        and the("WaitAtBarrier").phase == "shutdown"'
}

@test "start-up, main loop and shutdown have their own times, efficiencies and findings" {
    three_mpi_phases
    grep -q 'efficiency .*; 43 iterations' err
}

@test "the same phases under two leaf agents, on MPICH" {
    use_mpi mpich
    # Two agents start beside the two ranks.
    PREMISE='all(.phase != "run" or .off_cpu < 0.045)' three_mpi_phases --maxcluster=1
}

@test "phases and efficiencies of an OpenMP program" {
    threaded
    three_phases_agree
}

@test "a hybrid run's efficiencies are products of MPI's and OpenMP's" {
    OMP_WAIT_POLICY=passive measure -- "$MPIRUN" -n 2 --bind-to none --mca mpi_yield_when_idle 1 \
        "$(compile $SOURCES/threads.c -I "$PSC_SOURCE" -fopenmp -DHYBRID)"
    iterations_agree
    phases_agree 'def hybrid_as($name):
            (.parallel | close_to([logged($name)[].useful[]] | mean / elapsed($name)))
            and factors(logged($name) | map(.elapsed - .mpi); elapsed($name); "mpi_")
            and all(("parallel", "load_balance", "communication") as $factor
                    | .[$factor] - .["mpi_" + $factor] * .["omp_" + $factor]; fabs < 0.001)
            and .omp_load_balance < 0.9;
        (.efficiency | hybrid_as("run"))
        and (phase("main loop").efficiency | hybrid_as("main loop"))'
}

@test "a bottleneck only in start-up" {
    planted loops slow_start
    phases_agree 'waits == ["LateRoot"] and with_imbalance("LateRoot"; .phase == "start-up")
        and (the("LateRoot") | (.until_seconds // infinite) - (.from_seconds // 0) > 0.9 * .seconds)
        and as_logged("main loop")'
}

@test "a bottleneck only in the second half" {
    planted loops second_half
    phases_agree 'logged("second half")[0] as $log | with_imbalance("WaitAtNxN";
        (.from_seconds - $log.from | fabs) < 0.15 * elapsed("run")
        and (.until_seconds // infinite) > 0.85 * elapsed("run") and .growth == null)'
}

@test "a bottleneck that grows" {
    planted loops growing
    phases_agree 'with_imbalance("WaitAtNxN";
        .growth > 1.5 and .growth < 6 and .from_seconds == null)'
}

@test "a steady bottleneck has no phase, part or growth" {
    planted loops steady
    phases_agree 'waits == ["WaitAtNxN"] and all(.findings[]; .phase == null and at_all_times)'
}

@test "--phase confines findings and their severity to a detected phase" {
    planted loops three_phases --phase='main loop'
    holds '.run.phase == "main loop"'
    confined 'main loop' WaitAtNxN 0
    planted loops three_phases --phase=START-UP
    confined start-up LateRoot 1
    planted loops three_phases --phase=shutdown
    confined shutdown WaitAtBarrier 0
}

@test "--phase takes the line of a call or construct in a loop" {
    planted loops three_phases --phase="loops.c:$(line_of $SOURCES/loops.c '/* the sum */')"
    confined 'main loop' WaitAtNxN 0

    line=$(line_of $SOURCES/threads.c '/* the uneven region */')
    threaded --phase="threads.c:$line"
    phases_agree --argjson line "$line" 'logged("main loop")[0] as $log
        | the("OmpImbalanceRegion") | .line == $line
          and (.severity / 100 | close_to(($log.useful | max - min) / $log.elapsed))'
}

@test "an unknown phase gets a note, and the whole run" {
    for name in 'no <such> phase' loops.c:1; do
        planted loops slow_start --phase="$name"
        holds --arg name "$name" '.run.phase == null and any(.run.notes[]; contains($name))'
        confined program LateRoot 1
    done
}

@test "a marked phase, and a region within it" {
    planted marks nested
    phases_agree 'as_logged("Step") and as_logged("Solver")
        and ([phase("Step", "Solver") | [.kind, .iterations]] == [["phase", 20], ["region", 20]])
        and waits == ["LateRoot", "LateSender", "WaitAtBarrier", "WaitAtNxN"]'
}

@test "--phase takes a marked phase or region in any letter case" {
    planted marks nested --phase=sOLVER
    holds '.run.phase == "Solver"'
    confined Solver WaitAtBarrier 1
    phases_agree 'the("WaitAtBarrier") | at_all_times'
    planted marks nested --phase=step
    phases_agree 'waits == ["LateSender", "WaitAtBarrier", "WaitAtNxN"]'
}

@test "--phase leaves out what the same call site waits outside it" {
    planted marks shared_site --phase=Step
    confined Step WaitAtNxN 0
}

@test "--delay skips the first executions of the named or the first marked phase" {
    for options in '--delay=5 --phase=Step' --delay=5; do
        # shellcheck disable=SC2086 # several words
        planted marks nested $options
        phases_agree 'waits == ["WaitAtBarrier", "WaitAtNxN"]
            and (the("WaitAtNxN") 
                 | all(.seconds, .severity / 100 * elapsed("warm"); about(logged("warm")[0].mpi)))'
    done
}

@test "--delay skips iterations of the main loop if nothing is marked" {
    planted loops three_phases --delay=20
    phases_agree 'logged("main loop")[0] as $log | (waits | index("LateRoot") | not)
        and (the("WaitAtNxN").seconds | . > 0.25 * $log.mpi and . < 0.6 * $log.mpi)'
}

@test "a delay beyond the last execution gets a note" {
    PREMISE=true planted marks shared_site --delay=1000
    holds 'any(.run.notes[]; contains("--delay"))'
    run ! grep -q 'nothing found' err
}

@test "--iterations makes experiments longer, and finds the same" {
    PREMISE=true planted marks shared_site --phase=Step --iterations=1 --explain
    short=$(grep -c 'experiment' err)
    planted marks shared_site --phase=Step --iterations=1000 --explain
    (($(grep -c 'experiment' err) < short))
    confined Step WaitAtNxN 0
}

@test "bad values are refused in one line before the launch" {
    for option in --delay={-1,two,1.5,,99999999999999999999} --iterations={0,-1,two,} --phase=; do
        run -125 psc_frontend "$option" -- touch launched
        [[ ${#lines[@]} == 1 && $output == "psc_frontend: "*"${option%%=*}"* && ! -e launched ]]
        [[ $output != *'not in this version'* ]]
    done
}

@test "MPI_Pcontrol marks a phase" {
    for mpi in openmpi mpich; do
        use_mpi "$mpi"
        planted marks pcontrol --phase=mpi_pcontrol
        phases_agree 'as_logged("MPI_Pcontrol") and phase("MPI_Pcontrol").iterations == 20'
        confined MPI_Pcontrol WaitAtNxN 0
    done
}

@test "marks that cross, never begin or never end" {
    planted marks unbalanced
    phases_agree 'as_logged("crossed") and phase("never ended").seconds <= phase("crossed").seconds
        and all(.phases[]; .name | IN("never begun", "MPI_Pcontrol") | not)'
}

@test "a phase within itself counts once" {
    planted marks recursive
    phases_agree 'as_logged("Step") and phase("Step").iterations == 20'
}

@test "names stay text, and are told apart by their text" {
    planted marks names
    xmllint --noout --schema "$PSC_SOURCE/report/psc_report.xsd" report.psc
    phases_agree 'phase("<a href=\"x\">&amp;\u0027]]>").seconds
        < 0.5 * phase("größe %s\t1").seconds'
}

@test "too many names get a note, and the findings stay" {
    PREMISE=true planted marks too_many
    phases_agree 'the("WaitAtNxN").ranks[0] == 0 and any(.run.notes[]; test("phase|region"))'
}

seven_marked_steps() {
    holds '[.phases[] | select(.name | IN("step", "count")) | [.name, .kind, .iterations]] | sort
        == [["count", "region", 7], ["step", "phase", 7]]'
}

# portable COMPILER FLAG...: builds portable.c, which prints the right line without the tool.
portable() {
    program=$(compile_with "$1" $SOURCES/portable.c -I "$API" -Wall -Wextra -pedantic -Werror \
        "${@:2}")
    "$program" >bare
    [[ $(<bare) == '14 threads, errno kept' ]]
}

@test "a marked program in C89, C++ or at a fixed address runs alike with and without the tool" {
    for build in 'gcc -std=c89' 'gcc -fno-pie -no-pie' g++; do
        # shellcheck disable=SC2086 # several words
        portable $build
        diagnose -- "$program"
        diff bare out
        seven_marked_steps
    done
}

@test "a marked static program runs" {
    portable gcc -static
}

@test "a marked Fortran program runs alike with and without the tool" {
    "$MPIFORT" -g -O2 "$API/psc.f90" "$PSC_SOURCE/$SOURCES/marks.f90" -o marks
    run -0 "$MPIRUN" -n 2 ./marks
    diagnose -- "$MPIRUN" -n 2 ./marks
    [[ $output == 'total 14' && $(<out) == "$output" ]]
    seven_marked_steps
    holds 'any(.phases[]; .name == "MPI_Pcontrol" and .iterations == 7)'
}
