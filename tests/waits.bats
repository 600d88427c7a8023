#!/usr/bin/env bats
# Waits are matched with the right partner, and are within 5% of the program's own log.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth

# A leaf for each rank, and at most two children to an agent.
DEEP_TREE=(--maxcluster=1 --maxfan=2)

# everywhere CHECK COUNT PROGRAM [ARGUMENT]: on Open MPI under one leaf agent and under one for
# each rank, and on MPICH. CHECK is a command, split at spaces.
everywhere() {
    local check count=$2 name=$3
    read -ra check <<<"$1"
    shift 3

    use_mpi openmpi
    measure -- "$MPIRUN" -n "$count" "$(waits_program "$name")" "$@"
    holds '.run.leaf_agents == 1'
    "${check[@]}"

    measure --maxcluster=1 -- "$MPIRUN" -n "$count" "$(waits_program "$name")" "$@"
    holds ".run.leaf_agents == $count"
    "${check[@]}"

    use_mpi mpich
    measure -- "$MPIRUN" -n "$count" "$(waits_program "$name")" "$@"
    "${check[@]}"
}

# three_waits RANKS LATE_RANKS: what communicators.c plants.
three_waits() {
    waited LateSender "$@"
    waited LateRoot "$@"
    waited WaitAtNxN "$@"
}

# on_communicator KIND: with two pairs, and then with one on both MPIs.
on_communicator() {
    use_mpi openmpi
    measure --maxcluster=1 -- "$MPIRUN" -n 4 "$(waits_program communicators)" "$1"
    three_waits '[0,1]' '[2,3]'
    for mpi in openmpi mpich; do
        use_mpi "$mpi"
        measure -- "$MPIRUN" -n 2 "$(waits_program communicators)" "$1"
        three_waits '[0]' '[1]'
    done
}

@test "a communicator split with reversed ranks" {
    on_communicator split
}

@test "a duplicated communicator" {
    on_communicator dup
}

@test "a Cartesian communicator" {
    on_communicator cart
}

@test "a communicator made by its members alone" {
    on_communicator create_group
}

@test "an intercommunicator" {
    on_communicator inter
}

@test "receives from any source with any tag" {
    everywhere 'waited LateSender [0] [1,2]' 3 messages wildcards
}

@test "wildcard receives that are waited for out of order" {
    everywhere 'waited LateSender [0] [1]' 2 messages out_of_order
}

@test "tags received in another order than sent" {
    everywhere 'waited LateSender [0] [1]' 2 messages tags
}

@test "Waitall waits for the last sender, not for the sum" {
    everywhere 'waited LateSender [0] [2]' 3 messages waitall
}

@test "Waitany waits for the sender that completes it" {
    everywhere 'waited LateSender [0] [1,2]' 3 messages waitany
}

@test "persistent requests" {
    everywhere 'waited LateSender [0] [1]' 2 messages persistent
}

@test "a receive after a cancelled one" {
    everywhere 'waited LateSender [0] [1]' 2 messages cancelled
}

@test "a probe waits, and the receive after it does not" {
    everywhere 'waited LateSender [0] [1]' 2 messages probe
}

@test "a matched probe" {
    everywhere 'waited LateSender [0] [1]' 2 messages mprobe
}

@test "Sendrecv" {
    everywhere 'waited LateSender [0] [1]' 2 messages sendrecv
}

@test "a synchronous send to a late wildcard receive" {
    everywhere 'waited LateReceiver [0] [1]' 2 messages ssend
}

@test "a non-blocking send to a late wildcard receive" {
    everywhere 'waited LateReceiver [0] [1]' 2 messages issend
}

five_collectives() {
    for key in WaitAtBarrier WaitAtNxN LateRoot LateProcessAtRoot WaitAtScan; do
        waited "$key" '[1]' '[0]'
    done
    not_found LateSender
}

@test "non-blocking collectives wait in their Wait call" {
    everywhere five_collectives 2 nonblocking
}

@test "a million tags, each a few microseconds late" {
    everywhere 'waited LateSender [0] [1]' 2 million brief
}

@test "a million tags, of which ten are very late" {
    everywhere 'waited LateSender [0] [1]' 2 million rare
}

@test "an early sender that makes no progress is no late sender" {
    for mpi in openmpi mpich; do
        use_mpi "$mpi"
        measure_when 'all(.call > 0.5 * .elapsed and .wait < 0.005)' \
            -- "$MPIRUN" -n 2 "$(waits_program messages)" stalled
        not_found LateSender
        agrees 'log([0])[0] as $log
            | any(.findings[]; .key == "MpiTime" and .line == $log.line and .ranks == [0]
                  and (.refined | not) and (.seconds | near($log.call)))'
    done
}

# spread one|many: no site waits for as much as 4% of the run, yet their sum is found.
spread() {
    use_mpi openmpi
    measure_when 'length == 20 and all(.call < 0.04 * .elapsed)' \
        -- "$MPIRUN" -n 2 "$(waits_program spread)" "$1"
    agrees '(log([0]) | map(.wait) | add) as $sum
        | the("LateSender") | .ranks == [0] and late_ranks == [1] and (.seconds | near($sum))'
}

@test "waiting spread over twenty sites of one function is found there" {
    spread one
    agrees 'the("LateSender") | .extent == "function" and .function == "receive_twenty"
        and (.line | IN(log([0])[].line))'
}

@test "waiting spread over twenty functions is found for the run" {
    spread many
    agrees 'the("LateSender") | .extent == "run" and (.parts | length > 0)
        and all(.parts[]; .share < 0.1 and (.line | IN(log([0])[].line)))'
}

# Every site with its count and bytes, but for the polls, whose number varies.
call_counts() {
    jq -c '[.mpi_calls[] | select(.call != "MPI_Test") | [.call, .line, .count, .bytes]] | sort' \
        report.json
}

@test "a deep tree finds the same waits and counts as one agent" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 5 "$(waits_program messages)" waitall
    waited LateSender '[0]' '[4]'
    holds '.run.leaf_agents == 1 and any(.mpi_calls[]; .call == "MPI_Isend" and .count == 12)'
    call_counts >flat

    measure "${DEEP_TREE[@]}" -- "$MPIRUN" -n 5 "$(waits_program messages)" waitall
    holds '.run | .ranks == 5 and .leaf_agents == 5 and .high_level_agents >= 2
        and .tree_levels >= 4'
    waited LateSender '[0]' '[4]'
    call_counts | diff flat -
}

@test "a deep tree matches collectives, on the world and on its parts" {
    use_mpi openmpi
    measure "${DEEP_TREE[@]}" -- "$MPIRUN" -n 4 "$(waits_program communicators)" split
    holds '.run | .leaf_agents == 4 and .tree_levels >= 3'
    three_waits '[0,1]' '[2,3]'

    measure "${DEEP_TREE[@]}" -- "$MPIRUN" -n 5 "$(waits_program nonblocking)"
    for key in WaitAtBarrier WaitAtNxN LateRoot WaitAtScan; do
        waited "$key" '[1,2,3,4]' '[0]'
    done
    waited LateProcessAtRoot '[1]' '[0]'
}
