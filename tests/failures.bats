#!/usr/bin/env bats
# Whatever befalls the tool, the program runs on unchanged, and the report names what was lost.
# FAILURE_RUNS and FAILURE_SEED choose the random strikes; eight runs cover each kind once.
load helpers
load scenario

setup_file() {
    prepare_scenarios failures.bash
    start cluster cut_for_good
    start cluster cut_for_a_while
}

teardown_file() {
    wait
}

# strikes here|cluster KIND...: four at a time.
strikes() {
    local place=$1 kinds=("${@:2}") signals=(KILL STOP) runs=() run strike
    local count=$((${FAILURE_RUNS:-8} / 2))
    for ((run = 0; run < count; run++)); do
        strike="${kinds[run / 2 % ${#kinds[@]}]} ${signals[run % 2]}"
        runs+=("strike $strike $((${FAILURE_SEED:-1} * 1000 + run)) $place")
        # shellcheck disable=SC2086 # its words
        start "$place" ${runs[run]}
        ((run < 3)) || await "${runs[run - 3]}"
    done
    for run in "${runs[@]: -3}"; do await "$run"; done
}

@test "leaves and relays are killed or stopped at random moments" {
    strikes here leaf relay frontend
}

@test "on other hosts, so are their agents and the frontend" {
    strikes cluster host frontend leaf relay
}

@test "the children of killed relays find a new parent, and the counts are exact" {
    happens here kill_relays
}

@test "a killed leaf's rank, and no other, is named as lost" {
    happens here kill_leaf
}

@test "ranks whose agent died before its first word are named as lost" {
    happens here kill_only_leaf_at_once
}

@test "stopped agents wake themselves within 2 s, and lose nothing" {
    happens here stop_agents
}

@test "agents killed the moment that a rank exits lose nothing" {
    happens here kill_agents_with_ranks here
}

@test "nor do they on other hosts" {
    happens cluster kill_agents_with_ranks cluster
}

@test "with the frontend killed, the agents go and the program runs to its end" {
    happens here kill_frontend
}

@test "a link cut for good does not stall the program, and the ranks behind it are named" {
    await cut_for_good
}

@test "links cut for a while lose nothing" {
    await cut_for_a_while
}
