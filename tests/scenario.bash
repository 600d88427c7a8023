# Scenarios: shell functions that interfere with a run of programs/failures/sleeper.c. Most of their
# time is spent waiting, so a test file starts them side by side, and each test awaits one.
# A scenario runs under `set -e` in a folder of its own, on this host or in a private cluster.
ROUNDS=40
HALF_WAY=20
RANKS=4

# prepare_scenarios FILE: from setup_file. FILE in tests/ defines them.
prepare_scenarios() {
    use_mpi openmpi
    SLEEPER=$(compile tests/programs/failures/sleeper.c)
    export SLEEPER PSC_SOURCE SCENARIOS=$PSC_SOURCE/tests/$1 BARE_OUTPUT=$BATS_FILE_TMPDIR/bare
    export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
    export -f holds within
    (cd "$BATS_FILE_TMPDIR" && "$MPIRUN" -n "$RANKS" "$SLEEPER" "$ROUNDS" >"$BARE_OUTPUT")
    [[ $(wc -l <"$BARE_OUTPUT") == "$ROUNDS" ]]
}

# play here|cluster SCENARIO [ARGUMENT...]: leaves "log" and "status" in a folder named after them.
play() {
    local folder=$BATS_FILE_TMPDIR/${*:2} testbed=() status=0
    folder=${folder// /-}
    [[ $1 == here ]] || testbed=("$PSC_SOURCE/tests/testbeds/hosts" 2)
    mkdir -p "$folder/tmp"
    # shellcheck disable=SC2016 # the inner shell expands it
    TMPDIR=$folder/tmp OMPI_MCA_btl_vader_backing_directory=$folder/tmp \
        timeout -k 5 150 env -C "$folder" "${testbed[@]}" bash -Eeuo pipefail -c \
        'source "$PSC_SOURCE/tests/scenario.bash"; source "$SCENARIOS"; perform "$@"' scenario \
        "${@:2}" >"$folder/log" 2>&1 </dev/null || status=$?
    echo "$status" >"$folder/status"
}

start() {
    play "$@" >/dev/null 2>&1 3>&- 4>&- &
}

# await SCENARIO [ARGUMENT...]: passes, fails or skips as it did.
await() {
    local folder=$BATS_FILE_TMPDIR/$*
    folder=${folder// /-}
    within 180 test -s "$folder/status"
    cat "$folder/log"
    [[ $(<"$folder/status") != 77 ]] || skip "$(tail -n 1 "$folder/log")"
    [[ $(<"$folder/status") == 0 ]]
}

# happens here|cluster SCENARIO [ARGUMENT...]
happens() {
    play "$@" 3>&- 4>&-
    await "${@:2}"
}

# The rest is for the scenarios themselves.

perform() {
    trap 'echo "failed at ${BASH_SOURCE[0]-}:$LINENO: $BASH_COMMAND" >&2' ERR
    trap 'clean_up $?' EXIT
    "$@"
}

clean_up() {
    local left
    mapfile -t left < <(processes)
    (($1 == 0 || $1 == 77)) || cat err || true
    ((${#left[@]} == 0)) || ps -o pid,stat,args "${left[@]}" || true
    ((${#left[@]} == 0)) || kill -KILL "${left[@]}" 2>/dev/null || true
}

# Those of this launch carry its mark. Agents on other hosts do not, but a cluster sees no processes
# other than its own.
processes() {
    grep -lzxsF "SCENARIO_MARK=$PWD" /proc/[0-9]*/environ | cut -d/ -f3 || true
    [[ -z ${TESTBED-} ]] || grep -lzs '^OMPI_PSC_RUN=' /proc/[0-9]*/environ | cut -d/ -f3 || true
}

# tool leaf|relay|host|agent|keeper|frontend|any: those processes of the launch.
tool() {
    local pattern list
    case $1 in
    leaf | relay | host) pattern="psc_agent $1" ;;
    any) pattern=psc_ ;;
    *) pattern=psc_$1 ;;
    esac
    list=$(processes | sort -u | paste -sd,)
    [[ -z $list ]] || ps -ww -o pid=,args= -p "$list" |
        awk -v pattern="^([^ ]*/)?$pattern" '($2 " " $3) ~ pattern { print $1 }' || true
}

# has COUNT KIND: at least so many.
has() {
    (($(tool "$2" | wc -l) >= $1))
}

is_gone() {
    [[ ! -e /proc/$1 ]]
}

nothing_is_left() {
    [[ -z $(processes) ]]
}

all_ranks_are() {
    local rank
    for ((rank = 0; rank < RANKS; rank++)); do [[ -s $1.$rank ]] || return; done
}

# launch [OPTION...] -- LAUNCH...: sets FRONTEND.
launch() {
    : >out
    SCENARIO_MARK=$PWD psc_frontend --propfile=report.psc "$@" >out 2>err &
    FRONTEND=$!
}

# A leaf for each rank, under two relays. In a cluster, two ranks run on each node.
launch_tree() {
    launch --maxcluster=1 --maxfan=2 -- "$MPIRUN" ${TESTBED:+-H node1:2,node2:2} -n "$RANKS" "$@"
}

# Returns with the program half way, and the whole tree up.
hold_tree() {
    launch_tree "$@" "$SLEEPER" "$ROUNDS" "$HALF_WAY"
    within 60 all_ranks_are ready
    within 30 has 6 agent
}

program_ends() {
    touch go
    within 60 all_ranks_are "done"
}

output_is_unchanged() {
    within 30 nothing_is_left
    diff "$BARE_OUTPUT" out
}

frontend_ends() {
    within 60 is_gone "$FRONTEND"
    wait "$FRONTEND"
    psc_report report.psc --format=json >report.json
}

run_ends() {
    program_ends
    frontend_ends
    output_is_unchanged
}

report_is_whole() {
    holds ".run | .complete and .lost_ranks == [] and .ranks == $RANKS"
    holds "[.mpi_calls[] | select(.call == \"MPI_Send\" or .call == \"MPI_Recv\") | .count] ==
        [$RANKS * $ROUNDS, $RANKS * $ROUNDS]"
}

run_ends_whole() {
    run_ends
    report_is_whole
}
