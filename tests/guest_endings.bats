#!/usr/bin/env bats
# A run that ends badly still gets a report, and leaves no more behind than without the tool.
load helpers
load guest

# Open MPI otherwise waits a second between each of the signals with which it ends a job.
export OMPI_MCA_odls_base_sigkill_timeout=0

# The processes that descend from this test's launches, known by a mark in their environment.
own_processes() {
    grep -lzxsF "GUEST_MARK=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ | cut -d/ -f3
}

no_process_is_left() {
    [[ -z $(own_processes) ]]
}

teardown() {
    own_processes | xargs -r kill -KILL 2>/dev/null || true
}

has_ended() {
    ! kill -0 "$1" 2>/dev/null
}

# Others use /dev/shm too, so only the files that this launch holds are looked at.
own_shared_memory() {
    local pid
    for pid in $(own_processes); do
        cat "/proc/$pid/maps"
        find "/proc/$pid/fd" -type l -printf '%l\n'
    done 2>/dev/null | grep -o '/dev/shm/[^ ]*$' | sort -u
}

# end_launch ACTION LAUNCH...: starts the line as a terminal would, in a process group of its own.
# Calls ACTION with its pid once both ranks are ready. Writes the files "status" and "left".
end_launch() {
    local action=$1 pid status=0 held
    shift
    mkdir tmp
    GUEST_MARK=$BATS_TEST_TMPDIR TMPDIR=$PWD/tmp setsid env --default-signal=INT,QUIT "$@" \
        >out 2>err </dev/null 3>&- &
    pid=$!
    within 60 test -e ready.0 -a -e ready.1
    mapfile -t held < <(own_shared_memory)
    "$action" "$pid"
    within 60 has_ended "$pid"
    wait "$pid" || status=$?
    echo "$status" >status
    cat err
    within 10 no_process_is_left
    find tmp "${held[@]}" ! -path tmp 2>/dev/null | sed 's/[0-9a-f]\{2,\}//g' | sort >left
    rm -f "${held[@]}"
}

# ends MPI ACTION MODE...: ends ring.c in the same way without and with the tool.
ends() {
    local program action=$2
    use_mpi "$1"
    program=$(guest ring.c)
    shift 2
    mkdir bare
    (
        cd bare || exit
        end_launch "${BARE_ACTION:-$action}" "$MPIRUN" -n 2 "$program" ring "$@"
    )
    end_launch "$action" psc_frontend --propfile=report.psc -- "$MPIRUN" -n 2 "$program" ring "$@"
    [[ -z $(comm -13 bare/left left) ]]
    diff <(files_in bare) <(files_in . | grep -Evx 'bare|report.psc')
    psc_report report.psc --format=json >report.json
    holds '.run.complete == false'
    grep -q partial err
}

files_in() {
    find "$1" -mindepth 1 -maxdepth 1 ! -name 'ledger.*' -printf '%f\n' | sort
}

# Calls that never returned may be listed or not.
has_counts_so_far() {
    agrees_with_ledger by_line 'Abort|Probe'
    holds ".run.ranks == 2 and .run.exit_status == $(<status)"
}

go_on() { touch go; }
press_ctrl_c() { kill -INT -- "-$1"; }
terminate() { kill -TERM -- "-$1"; }

by_itself() {
    ends "$1" go_on "$2"
    has_counts_so_far
    diff bare/status status
    [[ $(<status) != 0 ]]
}
@test "Open MPI: MPI_Abort" { by_itself openmpi abort; }
@test "MPICH: MPI_Abort" { by_itself mpich abort; }
@test "Open MPI: a killed rank" { by_itself openmpi killed; }
@test "MPICH: a killed rank" { by_itself mpich killed; }
@test "Open MPI: a rank exits without MPI_Finalize" { by_itself openmpi exit; }
@test "MPICH: a rank exits without MPI_Finalize" { by_itself mpich exit; }

# The ranks are never told to go on.
by_signal() {
    ends "$1" "$2" abort
    has_counts_so_far
    # After a signal MPICH's launcher ends now with its number, now with 0.
    [[ $MPI == mpich ]] || diff bare/status status
}
@test "Open MPI: Ctrl-C" { by_signal openmpi press_ctrl_c; }
@test "MPICH: Ctrl-C" { by_signal mpich press_ctrl_c; }
@test "Open MPI: a batch system's wall-time limit" { by_signal openmpi terminate; }
@test "MPICH: a batch system's wall-time limit" { by_signal mpich terminate; }

kill_agents() {
    local pid agents=()
    for pid in $(own_processes); do
        [[ $(readlink "/proc/$pid/exe") != */psc_agent ]] || agents+=("$pid")
    done
    kill -KILL "${agents[@]}"
    go_on
}

lost_agent() {
    BARE_ACTION=go_on ends "$1" kill_agents hold ring
    diff <(sort bare/out) <(sort out)
    [[ $(<status) == 0 ]]
}
@test "Open MPI: with its agent killed, the program runs on" { lost_agent openmpi; }
@test "MPICH: with its agent killed, the program runs on" { lost_agent mpich; }
