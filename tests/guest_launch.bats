#!/usr/bin/env bats
# Launch lines as people write them, and other tools in the same process.
load helpers
load guest

# Sets RING, the program of most tests here.
use_ring() {
    use_mpi "$1"
    RING=$(guest ring.c)
}

# script NAME: makes standard input a shell script.
script() {
    { echo '#!/bin/sh -e' && cat; } >"$1"
    chmod +x "$1"
}

mpmd() {
    local second
    use_ring "$1"
    second=$(guest ring.c -no-pie -fno-plt)
    measured "$MPIRUN" -n 1 "$RING" ring : -n 2 "$second" ring
    holds '.run.ranks == 3 and .run.jobs == 1'
}
@test "Open MPI: two programs in one job" { mpmd openmpi; }
@test "MPICH: two programs in one job" { mpmd mpich; }

wrapper_scripts() {
    use_ring "$1"
    script rank.sh <<<'ls / >/dev/null; "$@"; echo "rank script done"'
    script job.sh <<<"$MPIRUN -n 2 ${*:2} '$PWD/rank.sh' '$RING' ring echo_input show_setting"
    echo hello >input
    measured "$PWD/job.sh"
    holds '.run.ranks == 2 and .run.jobs == 1'
    grep -qx 'rank 1: read hello' out
    grep -qx 'rank 1: setting kept' out
}
@test "Open MPI: scripts around the launcher and the ranks" { wrapper_scripts openmpi -x SETTING=kept; }
@test "MPICH: scripts around the launcher and the ranks" { wrapper_scripts mpich -genv SETTING kept; }

no_launcher() {
    use_ring "$1"
    measured "$RING" ring
    holds '.run.ranks == 1'
}
@test "Open MPI: a program started without a launcher" { no_launcher openmpi; }
@test "MPICH: a program started without a launcher" { no_launcher mpich; }

@test "one script runs jobs of both MPIs" {
    local mpi ranks=2
    for mpi in mpich openmpi openmpi mpich; do
        use_ring $mpi
        echo "$MPIRUN -n $ranks '$RING' ring"
        ranks=$((3 - ranks))
    done >jobs.txt
    script job.sh <jobs.txt
    measured "$PWD/job.sh"
    holds '.run.jobs == 4 and .run.ranks == 2'
    holds '[.mpi_calls[] | select(.call == "MPI_Init") | [.job, .count]] | sort
        == [[0, 2], [1, 1], [2, 2], [3, 1]]'
}

# Each rank then believes that it is alone.
@test "an MPICH program under Open MPI's launcher" {
    use_ring mpich
    use_mpi openmpi
    measured "$MPIRUN" -n 2 "$RING" ring
    holds '.run.jobs == 2 and .run.ranks == 1'
}

# Debian's MPICH cannot spawn. Open MPI's shared memory does not reach across jobs.
@test "Open MPI: a job that spawns another" {
    use_ring openmpi
    OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo measured "$MPIRUN" -n 1 "$RING" spawn
    holds '.run.jobs == 2'
}

other_tool() {
    build other_tool.c -shared -fPIC
}

both_tools_count() {
    [[ $(grep -cx 'other tool: 1 inits, 10 sends, 10 waits' out) == 2 ]]
    agrees_with_ledger "$@"
}

preloaded_tool() {
    local tool
    use_ring "$1"
    tool=$(other_tool)
    LD_PRELOAD=$tool unchanged "$MPIRUN" -n 2 "$RING" ring
    both_tools_count by_line
}
@test "Open MPI: another PMPI tool is preloaded" { preloaded_tool openmpi; }
@test "MPICH: another PMPI tool is preloaded" { preloaded_tool mpich; }

# The monitor is then called by the other tool, whose lines it reports.
tool_in_front() {
    local tool
    use_ring "$1"
    tool=$(other_tool)
    script rank.sh <<<"LD_PRELOAD='$tool':\$LD_PRELOAD exec \"\$@\""
    unchanged "$MPIRUN" -n 2 "$PWD/rank.sh" "$RING" ring
    both_tools_count by_call
}
@test "Open MPI: a script preloads another tool in front" { tool_in_front openmpi; }
@test "MPICH: a script preloads another tool in front" { tool_in_front mpich; }

tool_in_program() {
    local program
    use_mpi "$1"
    program=$(guest ring.c "$PSC_SOURCE/$GUEST/other_tool.c")
    unchanged "$MPIRUN" -n 2 "$program" ring
    both_tools_count by_call
}
@test "Open MPI: another tool is linked into the program" { tool_in_program openmpi; }
@test "MPICH: another tool is linked into the program" { tool_in_program mpich; }

# Open MPI's Fortran bindings pass a C tool by, and must still do so.
tool_under_fortran() {
    local program tool
    use_mpi "$1"
    tool=$(other_tool)
    program=$(fortran -DMODULE)
    LD_PRELOAD=$tool measured "$MPIRUN" -n 2 "$program"
}
@test "Open MPI: another tool is preloaded into a Fortran program" { tool_under_fortran openmpi; }
@test "MPICH: another tool is preloaded into a Fortran program" { tool_under_fortran mpich; }

replaced_preload() {
    local tool
    use_ring "$1"
    tool=$(other_tool)
    script rank.sh <<<"LD_PRELOAD='$tool' exec \"\$@\""
    unchanged "$MPIRUN" -n 2 "$PWD/rank.sh" "$RING" ring
    admits_seeing_nothing
}
@test "Open MPI: a script replaces the preload, and the report says so" { replaced_preload openmpi; }
@test "MPICH: a script replaces the preload, and the report says so" { replaced_preload mpich; }
