# The scenarios of failures.bats.

has_printed() {
    (($(wc -l <out) >= $1))
}

# strike KIND SIGNAL SEED: the moment is a point in the program's progress, so that a busy machine
# does not shift it. Its start and its end are likelier than the rest. The program cannot end before
# the strike, unless that is aimed at its end: only then may the victim be gone.
strike() {
    local victims round last=$((ROUNDS - 1))
    RANDOM=$(cksum <<<"$*" | cut -d" " -f1)
    round=$((RANDOM % (ROUNDS + 20) - 10))
    launch_tree "$SLEEPER" "$ROUNDS" "$last"
    within 60 has 1 "${1/frontend/keeper}"
    within 60 has_printed $((round < last ? round : last))
    mapfile -t victims < <(tool "$1")
    ((round < last)) || { touch go && sleep "0.0$((RANDOM % 10))"; }
    if kill "-$2" "${victims[RANDOM % ${#victims[@]}]}"; then
        echo "struck after round $(wc -l <out)"
    else
        ((round >= last))
    fi
    program_ends
    [[ $1-$2 != frontend-STOP ]] || kill -CONT "$FRONTEND" || true
    [[ $1-$2 == frontend-KILL ]] || frontend_ends
    output_is_unchanged
    case $1-$2 in
    frontend-KILL) ;;
    leaf-KILL) holds '.run | .complete == false and (.lost_ranks | length) == 1' 2>/dev/null ||
        report_is_whole ;;
    *) report_is_whole ;;
    esac
}

kill_relays() {
    hold_tree
    tool relay | xargs kill -KILL
    run_ends_whole
    holds '.run.high_level_agents == 2'
}

# The leaf that shares memory with the rank.
leaf_of() {
    local leaf segment
    segment=$(awk '/memfd:psc/ { print $5 }' "/proc/$(<"ready.$1")/maps")
    for leaf in $(tool leaf); do
        grep -q " $segment .*memfd:psc" "/proc/$leaf/maps" && echo "$leaf" && return
    done
    return 1
}

kill_leaf() {
    hold_tree
    within 30 leaf_of 2
    kill -KILL "$(leaf_of 2)"
    run_ends
    holds '.run | .complete == false and .lost_ranks == [2] and .exit_status == 0'
    holds "[.mpi_calls[] | select(.call == \"MPI_Send\") | .count][0] |
        . >= 3 * $ROUNDS and . <= 3.5 * $ROUNDS"
}

# In a copy of the tool, an agent is killed as it starts.
kill_only_leaf_at_once() {
    mkdir -p bin lib/psc
    cp "$(command -v psc_frontend)" bin
    cp "$(dirname "$(command -v psc_frontend)")/../lib/psc/libpsc_monitor.so" lib/psc
    printf '#!/bin/sh\nkill -KILL $$\n' >lib/psc/psc_agent
    chmod +x lib/psc/psc_agent
    PATH=$PWD/bin:$PATH launch -- "$MPIRUN" -n "$RANKS" "$SLEEPER" "$ROUNDS"
    run_ends
    holds '.run | .complete == false and .ranks == 4 and .lost_ranks == [0, 1, 2, 3]'
}

is_awake() {
    [[ $(ps -o stat= -p "$1") != T* ]]
}

# The frontend is stopped too, so that each has to wake itself.
stop_agents() {
    local agents agent
    hold_tree
    mapfile -t agents < <(tool agent)
    for agent in "${agents[@]}"; do within 30 grep -q '^signal: 18/' "/proc/$agent/timers"; done
    for _ in once twice; do
        kill -STOP "$FRONTEND" "${agents[@]}"
        sleep 2
        for agent in "${agents[@]}"; do is_awake "$agent"; done
    done
    kill -CONT "$FRONTEND"
    run_ends_whole
}

# Harsher than a batch system: all agents die when the first rank exits.
kill_agents_with_ranks() {
    # shellcheck disable=SC2016 # the rank's shell expands it
    hold_tree bash -c '"$@"; kill -KILL $(<victims) 2>/dev/null; exit 0' rank
    tool agent >victims
    run_ends_whole
}

kill_frontend() {
    hold_tree
    kill -KILL "$FRONTEND"
    within 30 eval '! has 1 agent'
    program_ends
    output_is_unchanged
}

# mpirun runs on node1, so that only the tool needs the links to head.
hold_away_from_head() {
    launch --multi-host -- nsenter --target "$(<"$TESTBED/node1.pid")" --net --uts --mount \
        env -C "$PWD" "$MPIRUN" -H node1:2,node2:2 -n "$RANKS" "$SLEEPER" "$ROUNDS" "$HALF_WAY"
    within 60 all_ranks_are ready
    within 30 has_links 2
}

has_links() {
    [[ $(ss -Htn state established | wc -l) == "$1" ]]
}

# cut_links NODE...: frames go to nobody, both ways, and no error tells of it.
cut_links() {
    local node nobody=02:00:00:00:00:01
    for node; do
        ip neighbour replace "10.77.0.$node" lladdr "$nobody" dev eth0
        ssh "node$node" ip neighbour replace 10.77.0.254 lladdr "$nobody" dev eth0
    done
}

mend_links() {
    local node
    for node; do
        ip neighbour delete "10.77.0.$node" dev eth0
        ssh "node$node" ip neighbour delete 10.77.0.254 dev eth0
    done
}

cut_for_good() {
    hold_away_from_head
    cut_links 2
    program_ends
    frontend_ends
    holds '.run | .complete == false and .lost_ranks == [2, 3] and .exit_status == 0'
    # Unheard, its agents would stay for a minute.
    mend_links 2
    output_is_unchanged
}

# For longer than the frontend waits for a silent agent, and then for its return.
cut_for_a_while() {
    hold_away_from_head
    cut_links 1 2
    within 30 has_links 0
    sleep 3
    mend_links 1 2
    within 30 has_links 2
    run_ends_whole
}
