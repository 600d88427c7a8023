#!/usr/bin/env bats
# What a rank can notice of its own process, and whether the report's numbers agree.
load helpers
load guest

inventory() { runs_modes "$1" 2 process.c inventory; }
@test "Open MPI: a rank gains no descriptor, thread, child or signal handler" { inventory openmpi; }
@test "MPICH: a rank gains no descriptor, thread, child or signal handler" { inventory mpich; }

children_and_descriptors() {
    runs_modes "$1" 2 process.c children descriptors
    holds '.run.jobs == 1'
    [[ -e reused && ! -s reused ]]
}
@test "Open MPI: fork, system, popen and reused descriptors" { children_and_descriptors openmpi; }
@test "MPICH: fork, system, popen and reused descriptors" { children_and_descriptors mpich; }

signals() { runs_modes "$1" 2 process.c undisturbed_sleep own_timer; }
@test "Open MPI: poll is not interrupted, and the program's own timer works" { signals openmpi; }
@test "MPICH: poll is not interrupted, and the program's own timer works" { signals mpich; }

# The limit is about a byte for each tag, or 20 for each communicator.
flat_memory() {
    runs_modes "$1" 2 process.c memory
    local bare with_tool
    bare=$(sort -n bare/growth | tail -n 1)
    with_tool=$(sort -n growth | tail -n 1)
    echo "growth in KiB: $bare bare, $with_tool with the tool"
    [[ -n $with_tool ]]
    ((with_tool - bare < 1024))
}
@test "Open MPI: a million tags and 50,000 communicators keep memory flat" { flat_memory openmpi; }
@test "MPICH: a million tags and 50,000 communicators keep memory flat" { flat_memory mpich; }

# The summary, the text, the CSV and the XML, each against the JSON.
views_agree() {
    runs_modes "$1" 2 process.c undisturbed_sleep
    local place calls
    place=$(jq -er 'first(.findings[] | select(.refined | not)) | "process.c:\(.line)"' report.json)
    calls=$(jq -e '.mpi_calls[] | select(.call == "MPI_Allreduce") | .count' report.json)
    grep -qF "$place" err
    psc_report report.psc >report.txt
    grep -qF "$place" report.txt
    grep -Eq " $calls +$((4 * calls)) B +MPI_Allreduce " report.txt
    psc_report report.psc --format=csv >report.csv
    python3 -c 'import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)' \
        <report.csv >csv.json
    # shellcheck disable=SC2016 # the variable is jq's
    holds --slurpfile csv csv.json '[.findings[] | [.key, .severity, .seconds]]
        == [$csv[0][] | [.key, (.severity, .seconds | tonumber)]]'
    xmllint --xpath '//*[local-name() = "property"]/*[local-name() = "severity"]/text()' \
        report.psc >severities
    # shellcheck disable=SC2016
    holds --slurpfile xml severities '[.findings[].severity] == $xml'
    holds '(.mpi_calls | map(.seconds) | add) <= .run.ranks * .run.wall_seconds'
    holds '.findings[0].seconds * (.findings[0].ranks | length)
        <= 1.001 * (.mpi_calls | map(.seconds) | add)'
    # Nobody asked for the stacks or sizes of this call: they are absent, not zero.
    holds '.mpi_calls[] | select(.call == "MPI_Finalize") | .stack_samples == null and .size_histogram == null'
}
@test "Open MPI: all views of a report agree" { views_agree openmpi; }
@test "MPICH: all views of a report agree" { views_agree mpich; }
