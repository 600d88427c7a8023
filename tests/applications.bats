#!/usr/bin/env bats
# Debian's LAMMPS and HPC Challenge, as they are installed. EZTrace is the independent counter.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's and awk's
load helpers

MELT=(lmp -in /usr/share/lammps/examples/melt/in.melt -log none)
HPCC_INPUT=/usr/share/doc/hpcc/examples/_hpccinf.txt
EZTRACE=(eztrace -t openmpi)

needs() {
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

use_lammps() {
    use_mpi openmpi
    needs lmp "$@"
    [[ -r ${MELT[2]} ]] || skip "the LAMMPS examples are not installed"
}

# A problem size of 200 on a grid of 1 by 2.
use_hpcc() {
    use_mpi openmpi
    needs hpcc "$@"
    [[ -r $HPCC_INPUT ]] || skip "the hpcc example input is not installed"
    sed -E 's/^[0-9]+( +Ns)$/200\1/; s/^[0-9]+( +Ps)$/1\1/' "$HPCC_INPUT" >hpccinf.txt
}

# What must be true of any report on two ranks, whatever the machine was doing meanwhile.
sensible() {
    holds '.run | .complete and .exit_status == 0 and .ranks == 2 and .lost_ranks == []'
    holds '.run.wall_seconds as $wall
        | ([.mpi_calls[].seconds] | add | . > 0 and . < 2 * $wall)
          and (.findings | length > 0)
          and all(.findings[]; .seconds > 0 and .seconds < $wall
                  and .severity > 0 and .severity <= 100 and .confidence > 0 and .confidence <= 1
                  and (.ranks | length > 0 and inside([0, 1])) and (.advice | length > 0)
                  and ([.causes[]?.share] | add // 0) <= 1.001)'
    # No wait is longer than the calls that it happened in.
    holds '([.findings[] | select(.key != "MpiTime") | .seconds * (.ranks | length)] | add // 0)
        <= 1.05 * ([.mpi_calls[].seconds] | add)'
}

# Writes the calls of each MPI function in the trace to traced.json.
count_trace() {
    otf2-print "$1_trace/eztrace_log.otf2" 2>otf2.err |
        awk '$1 == "ENTER" && $5 ~ /^"MPI_/ { calls[$5]++ }
             END { for (name in calls) print "{" name ":" calls[name] "}" }' |
        jq -s add >traced.json
}

# same_counts FUNCTION...: each was called, and as often as in traced.json.
same_counts() {
    local name
    for name; do
        holds --arg name "MPI_$name" --argjson traced "$(jq ".MPI_$name" traced.json)" '
            $traced > 0 and ([.mpi_calls[] | select(.call == $name).count] | add) == $traced'
    done
}

thermodynamics() {
    sed -n '/^Step /,/^Loop time/p' "$1" | grep -v '^Loop time'
    grep -E '^(Nlocal|Nghost|Neighs|Total # of neighbors)' "$1"
}

hpcc_results() {
    grep -E '^(Success|HPL_[A-Z]norm.|PTRANS_residual|MPIFFT_maxErr|MPIRandomAccess.*_Errors)=' \
        hpccoutf.txt
}

@test "LAMMPS computes the same, and gets a sensible report" {
    use_lammps
    "$MPIRUN" -n 2 "${MELT[@]}" >bare
    # On a quiet machine so small a run has no bottleneck of 5%.
    diagnose --strategy=MPI --threshold=0.1 -- "$MPIRUN" -n 2 "${MELT[@]}"
    thermodynamics bare >expected
    grep -qE '^ +250 ' expected
    thermodynamics out | diff expected -
    sensible
    holds 'any(.mpi_calls[]; .call == "MPI_Send" and .bytes > 0
               and (.function // "" | contains("LAMMPS_NS::CommBrick::forward_comm")))'
    holds 'any(.run.notes[]; test("debug information"))'
}

@test "LAMMPS makes as many calls as EZTrace counts" {
    use_lammps eztrace otf2-print
    "$MPIRUN" -n 2 "${EZTRACE[@]}" "${MELT[@]}" >traced
    count_trace lmp
    diagnose -- "$MPIRUN" -n 2 "${MELT[@]}"
    same_counts Allreduce Barrier Bcast Irecv Reduce Scan Send Sendrecv Wait
}

@test "hpcc computes the same, and gets a sensible report" {
    use_hpcc
    "$MPIRUN" -n 2 hpcc
    hpcc_results >expected
    grep -qx Success=1 expected
    rm hpccoutf.txt
    diagnose -- "$MPIRUN" -n 2 hpcc
    hpcc_results | diff expected -
    sensible
    holds 'any(.findings[]; .key == "MpiTime")'
}

@test "hpcc makes as many calls as EZTrace counts" {
    use_hpcc eztrace otf2-print
    # Most of its counts depend on timing, so both tools watch the same run.
    diagnose -- "$MPIRUN" -n 2 "${EZTRACE[@]}" hpcc
    count_trace hpcc
    same_counts Allreduce Alltoall Cancel Gather Iprobe Irecv Isend Sendrecv Test Testany \
        Wait Waitall Waitany
    # EZTrace makes some of these calls itself, but their number is the same in every run.
    diagnose -- "$MPIRUN" -n 2 hpcc
    same_counts Barrier Bcast Reduce
}
