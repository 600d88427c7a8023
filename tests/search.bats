#!/usr/bin/env bats
# The search refines only what holds, while the program runs, and the options steer it.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth

CALLERS=tests/programs/waits/callers.c

# The sites at which the monitor took call stacks or kept a histogram.
COLLECTED='def stacks: [.mpi_calls[] | select(.stack_samples > 0).line];
    def histograms: [.mpi_calls[] | select(.size_histogram | length > 0).line];
    def requests: [.search[].requests[] | select(test("^(call stacks|message sizes) at "))];'

# The stack of the late sender leads through the caller that waits.
names_the_waiting_caller() {
    agrees --argjson waits "$(line_of "$CALLERS" '/* waits */')" \
        --argjson step "$(line_of "$CALLERS" '/* the step */')" '
        the("LateSender")
        | .function == "transfer" and (.stack[0].file | endswith("callers.c"))
          and (.stack[:2] | map([.function, .line])) == [["solve", $waits], ["main", $step]]'
}

@test "stacks and sizes are collected at the site where a property holds, and nowhere else" {
    for mpi in openmpi mpich; do
        use_mpi "$mpi"
        measure -- "$MPIRUN" -n 2 "$(waits_program callers)"
        waited LateSender '[0]' '[1]'
        names_the_waiting_caller
        agrees --argjson harmless "$(line_of "$CALLERS" '/* harmless */')" "$COLLECTED"'
            log([0])[0].line as $line
            | stacks == [$line] and histograms == [$line]
              and any(.mpi_calls[]; .line == $harmless and .count == 100)
              and any(.mpi_calls[]; .call == "MPI_Send" and .count == 300)'
    done
}

@test "the same program gets no request when no property holds" {
    use_mpi openmpi
    measure --threshold=95 -- "$MPIRUN" -n 2 "$(waits_program callers)"
    holds "$COLLECTED"'.findings == [] and (.search | length > 0)
        and any(.mpi_calls[]; .call == "MPI_Recv" and .count == 300)
        and requests == [] and stacks == [] and histograms == []'
}

@test "a request follows the proof of its parent" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 2 "$(waits_program callers)"
    holds 'def first_with(list; text): [.search[] | select(any(list[]; contains(text)))][0].experiment;
        first_with(.proven; "MpiTime") as $parent
        | $parent != null
          and first_with(.requests; "call stacks at") > $parent
          and first_with(.requests; "message sizes at") > $parent
          and first_with(.proven; "LateSender") >= $parent'
}

@test "--explain prints the steps, and they are not printed without it" {
    use_mpi openmpi
    measure --explain -- "$MPIRUN" -n 2 "$(waits_program callers)"
    site="callers.c:$(jq '.[0].line' truth.json)"
    grep -qi 'experiment 1\b' err
    grep -q 'candidates:.*MpiTime' err
    grep -q 'proven:.*LateSender' err
    grep -q "requests:.*call stacks at [^;]*$site" err
    grep -q "requests:.*message sizes at [^;]*$site" err
    run ! grep -E 'candidates:|requests:|proven:' out

    measure -- "$MPIRUN" -n 2 "$(compile examples/late_sender.c)"
    run ! grep -E 'candidates:|requests:|proven:' err
}

@test "a bottleneck that starts late is found, and refined" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 2 "$(waits_program callers)" 2
    holds '.search[0].proven == []'
    waited LateSender '[0]' '[1]'
    names_the_waiting_caller
}

@test "a refinement comes before its parent, and replaces it in the summary" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 2 "$(waits_program callers)"
    agrees '[.findings[] | [.key, .refined == true]] == [["LateSender", false], ["MpiTime", true]]
        and (.findings[1].seconds | near(log([0])[0].call))'
    grep -qF "$(jq -r '.findings[0].name' report.json)" err
    run ! grep -F "$(jq -r '.findings[1].name' report.json)" err
}

@test "severity is the share of the rank's life" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 2 "$(waits_program callers)"
    agrees '(the("LateSender") | 100 * .seconds / .severity) as $life
        | $life >= log([0])[0].elapsed and $life <= .run.wall_seconds'
}

@test "a low --threshold finds each small wait, and a high one not even their sum" {
    use_mpi openmpi
    measure_when 'all(.wait > 0.01 * .elapsed)' \
        --threshold=0.3 -- "$MPIRUN" -n 2 "$(waits_program spread)" one
    agrees '[.findings[] | select(.key == "LateSender" and .extent == "site").line] | sort
        == (log([0]) | map(.line) | sort)'

    measure_when '(map(.wait) | add) < 0.7 * .[0].elapsed' \
        --threshold=75 -- "$MPIRUN" -n 2 "$(waits_program spread)" one
    not_found LateSender
}

@test "--dontcluster gives one finding for each rank" {
    use_mpi openmpi
    measure --dontcluster -- "$MPIRUN" -n 4 "$(waits_program communicators)" split
    agrees '[.findings[] | select(.key == "LateSender")] | sort_by(.ranks)
        | map([.ranks, late_ranks]) == [[[0], [2]], [[1], [3]]]
          and all(.ranks as $ranks
                  | .seconds | near(log($ranks)[] | select(.key == "LateSender").wait))'
}
