#!/usr/bin/env bats
# Jobs of a real Slurm on two nodes.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's or an inner shell's
# shellcheck disable=SC2317 # scenarios run in a testbed
load helpers
load cluster

# submit LINE [SBATCH_OPTION...]: runs `psc_frontend LINE` as a job on both nodes, and sets job.
submit() {
    rm -f out report.psc report.json
    printf '#!/bin/bash\npsc_frontend --propfile=report.psc %s\necho "status $?"\n' "$1" >job.sh
    job=$(sbatch --parsable --nodes=2 --output=out "${@:2}" job.sh)
}

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

# batch LINE [SBATCH_OPTION...]: submit, and wait for a good end.
batch() {
    submit "$@"
    await printed 1 '^status'
    cat out >&2
    printed 1 '^status 0'
    read_report
}

# is_partial FOLDER: the job there was ended by Slurm, and its report has data of both nodes.
is_partial() {
    cat "$1/out" >&2
    read_report "$1/report.psc"
    holds '(.run.complete | not) and .run.ranks == 2 and .run.hosts == 2
        and any(.mpi_calls[]; .call == "MPI_Allreduce" and .count > 2)'
}

# start_both: an endless job under srun in the folder srun, and one under mpirun in mpirun.
start_both() {
    local line
    for line in 'srun --mpi=pmix' "$MPIRUN"; do
        mkdir "${line%%[ .]*}"
        (
            cd "${line%%[ .]*}" || exit
            submit "-- $line ../resident" --ntasks-per-node=1 --time=10
            await read_report
        )
    done
}

meet_time_limit() {
    start_both
    for job in $(squeue --noheader --format=%i); do scontrol update "JobId=$job" EndTime=now+1; done
    await queue_is_empty
    await no_agent_runs
}

# Slurm looks at time limits twice a minute, so these jobs wait while the other tests run.
setup_file() {
    mkdir "$BATS_FILE_TMPDIR/limit"
    cd "$BATS_FILE_TMPDIR/limit" || return
    command -v mpirun.openmpi >/dev/null && "$TESTBEDS/slurm" true 2>/dev/null || return 0
    use_resident openmpi
    touch started
    { in_testbed slurm meet_time_limit && echo passed || echo failed; } >verdict 2>log 3>&- &
    LIMIT_RUN=$!
}

teardown_file() {
    [[ -z ${LIMIT_RUN-} ]] || wait "$LIMIT_RUN"
}

@test "the example job script runs under sbatch" {
    use_mpi openmpi
    scenario() {
        sbatch --output=out "$PSC_SOURCE/examples/slurm_job.sh" "$1"
        await grep -qs 'report saved' out
    }
    in_testbed slurm scenario "$(compile examples/late_sender.c)"
    read_report psc-1.psc
    holds '.run.complete and .run.hosts == 2
        and any(.findings[]; .key == "LateSender" and .ranks == [1] and .causes[0].ranks == [0])'
}

@test "a job's steps and mpirun lines are jobs of one report, on both MPIs" {
    use_resident mpich
    mv resident resident.mpich
    use_resident openmpi
    cat >steps.sh <<'END'
srun --mpi=pmix ./resident 1
mpirun.openmpi ./resident 2
srun --mpi=pmi2 ./resident.mpich 3
srun --mpi=pmi2 ./resident.mpich 4
mpirun.mpich ./resident.mpich 5
END
    scenario() {
        batch '-- bash steps.sh' --ntasks-per-node=2
        await no_agent_runs
    }
    in_testbed slurm scenario
    printed 20 'ended children=0 signals=0'
    holds '.run.complete and .run.jobs == 5 and .run.hosts == 2
        and (.mpi_calls | map(select(.call == "MPI_Allreduce")) | sort_by(.job) | map(.count))
            == [4, 8, 12, 16, 20]'
}

@test "srun's export lists let the monitor through, and no more than before" {
    use_resident mpich
    echo 'srun -N2 --mpi=pmi2 --export NONE ./resident 1' >step.sh
    scenario() {
        local srun=(srun -N2 --mpi=pmi2)
        export MARK=a OMP_NUM_THREADS=3
        diagnose -- "${srun[@]}" --export=NONE ./resident 1
        saw_all 2 2 1
        printed 2 'MARK=unset threads=unset'
        holds '.run.command == "srun -N2 --mpi=pmi2 --export=NONE ./resident 1"'
        diagnose -- "${srun[@]}" --export=MARK,LD_PRELOAD=libm.so.6 \
            /bin/sh -c 'echo "$LD_PRELOAD $0"; exec ./resident 1' --export=NONE
        saw_all 2 2 1
        printed 2 'MARK=a threads=unset'
        printed 2 'libpsc_monitor.so:libm.so.6 --export=NONE$'
        SLURM_EXPORT_ENV=NONE diagnose -- "${srun[@]}" ./resident 1
        saw_all 2 2 1
        printed 2 MARK=unset
        diagnose -- sh step.sh
        saw_all 2 2 1
        printed 2 MARK=unset
    }
    in_testbed slurm scenario
}

@test "--apprun takes the launcher and the counts from the allocation" {
    use_resident mpich
    mv resident resident.mpich
    use_resident openmpi
    scenario() {
        local shape=(--ntasks-per-node=2 --cpus-per-task=2)
        unset OMP_NUM_THREADS
        batch '--apprun="./resident 1"' "${shape[@]}"
        saw_all 4 2 1
        printed 4 threads=2
        holds '.run.command == "srun --mpi=pmix -c 2 -n 4 ./resident 1"'
        batch '--apprun="./resident.mpich 1" --mpinumprocs=2 --ompnumthreads=4' "${shape[@]}"
        saw_all 2 2 1
        printed 2 threads=4
        holds '.run.command == "srun --mpi=pmi2 -c 4 -n 2 ./resident.mpich 1"'
        batch '--apprun="./resident 1" --mpinumprocs=3 --ompnumthreads=4' --exclusive
        saw_all 3 2 1
        holds '.run.command == "srun --mpi=pmix -c 2 -n 3 ./resident 1"'
        batch '--apprun="./resident 1" --mpinumprocs=3 --ompnumthreads=2' --ntasks=2
        saw_all 3 2 1
        holds '.run.command == "srun --mpi=pmix -c 1 --overcommit -n 3 ./resident 1"'
        batch '--apprun="--map-by node ./resident 1"' --ntasks=2
        saw_all 2 2 1
        holds '.run.command | test("^mpirun.* -n 2 --map-by node")'
    }
    in_testbed slurm scenario
}

@test "scancel leaves a partial report, under srun and under mpirun" {
    use_resident openmpi
    scenario() {
        start_both
        scancel --partition=all
        await queue_is_empty
        await no_agent_runs
    }
    in_testbed slurm scenario
    is_partial srun
    is_partial mpirun
}

@test "the time limit leaves a partial report, under srun and under mpirun" {
    local limit=$BATS_FILE_TMPDIR/limit
    use_mpi openmpi
    [[ -e $limit/started ]] || in_testbed slurm false
    await test -s "$limit/verdict"
    cat "$limit/log" >&2
    [[ $(<"$limit/verdict") == passed ]]
    for launcher in srun mpirun; do
        grep -q 'DUE TO TIME LIMIT' "$limit/$launcher/out"
        is_partial "$limit/$launcher"
    done
}
