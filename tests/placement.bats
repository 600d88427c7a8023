#!/usr/bin/env bats
# The launch checks, and how --apprun binds.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
# shellcheck disable=SC2030,SC2031 # each test has its own variables
load helpers
load truth

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset HYDRA_BINDING OMPI_MCA_rmaps_base_oversubscribe
    export OMP_NUM_THREADS=2
    CORES=$(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l)
    ((CORES >= 2 && $(getconf _NPROCESSORS_ONLN) == $(env -u OMP_NUM_THREADS nproc))) ||
        skip 'needs two cores, and all of the host'
}

# use_threads COMPILER: ./queued, without MPI.
use_threads() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
    ln -sf "$(MPI=$1 MPICC=$1 compile tests/programs/placement/queued.c -fopenmp)" queued
}

# use_hybrid MPI: ./queued, for that MPI.
use_hybrid() {
    use_mpi "$1"
    ln -sf "$(compile tests/programs/placement/queued.c -fopenmp -DWITH_MPI)" queued
}

# on_host TOPOLOGY ARGUMENT...: measure, with agents that take the host for that. Launchers ask
# hwloc too, and TRUE_HOST leaves them the true one.
on_host() {
    HWLOC_SYNTHETIC=$1 HWLOC_THISSYSTEM=1 measure "${@:2}"
}
TRUE_HOST=(env -u HWLOC_SYNTHETIC -u HWLOC_THISSYSTEM)

# found KEY RANKS: the one launch check of the report, and its first finding. Its seconds are those
# that the threads logged, and what they may have queued for while they ended.
found() {
    agrees --arg key "$1" --argjson ranks "$2" '
        (log($ranks) | map(.queued) | mean) as $logged
        | ([0, $truth[0][].ending] | max) as $ending
        | [.findings[] | select(.key | IN("Oversubscribed", "SharedCore")).key] == [$key]
          and (.run.notes | any(contains("other programs")) | not)
          and (.findings[0] | .key == $key and .ranks == $ranks
               and .seconds > 0.9 * $logged and .seconds < 1.1 * $logged + $ending + 0.03)'
    grep -E '^ *1\. ' err | grep -qF "[$1]"
}

# passes THREADS: the ranks had so many, and neither check holds.
passes() {
    holds --argjson threads "$1" '.run.ranks > 0 and .run.threads == $threads
        and all(.findings[]; .key | IN("Oversubscribed", "SharedCore") | not)'
}

@test "four ranks on two processors are oversubscribed, also with a leaf for each" {
    export OMP_NUM_THREADS=1
    use_hybrid openmpi
    on_host 'core:2 pu:1' -- "${TRUE_HOST[@]}" taskset -c 0,1 \
        "$MPIRUN" --oversubscribe --bind-to none -n 4 ./queued 0.3
    found Oversubscribed '[0,1,2,3]'
    use_hybrid mpich
    on_host 'core:2 pu:1' --maxcluster=1 -- "${TRUE_HOST[@]}" taskset -c 0,1 \
        "$MPIRUN" -n 4 ./queued 0.3
    found Oversubscribed '[0,1,2,3]'
    holds '.findings[0].evidence
        == {threads: 1, allowed_cpus: 2, threads_on_host: 4, cpus_on_host: 2}'
}

too_many_or_misplaced_threads() {
    use_threads "$1"
    OMP_NUM_THREADS=4 on_host 'core:2 pu:1' -- taskset -c 0,1 ./queued 0.3
    found Oversubscribed '[0]'
    OMP_PLACES='{0}' measure -- ./queued 0.3
    found SharedCore '[0]'
    measure -- taskset -c 1 ./queued 0.3
    found SharedCore '[0]'
    OMP_PLACES='{0},{1}' measure -- ./queued 0.2
    passes 2
}

@test "too many threads, one place and taskset are found on libgomp" {
    too_many_or_misplaced_threads gcc
}

@test "too many threads, one place and taskset are found on libomp" {
    too_many_or_misplaced_threads clang
}

@test "plain mpirun binds a rank's threads to one core, and --apprun does not" {
    use_hybrid openmpi
    # A core may have two hardware threads.
    OMP_NUM_THREADS=$(($(getconf _NPROCESSORS_ONLN) / CORES + 1)) \
        measure -- "$MPIRUN" -n 1 ./queued 0.3
    found SharedCore '[0]'
    measure --apprun='./queued 0.2' --ompnumthreads=2
    passes 2
}

@test "two ranks on one core are found, also by a leaf that has only one of them" {
    export OMP_NUM_THREADS=1
    use_hybrid mpich
    measure -- "$MPIRUN" -bind-to user:1,1 -n 2 ./queued 0.3
    found SharedCore '[0,1]'
    measure --maxcluster=1 -- "$MPIRUN" -bind-to user:1,1 -n 2 ./queued 0.3
    found SharedCore '[0,1]'
    measure --maxcluster=1 -- "$MPIRUN" -bind-to user:0,1 -n 2 ./queued 0.2
    passes 1
    use_hybrid openmpi
    measure --maxcluster=1 -- "$MPIRUN" -n 2 taskset -c 0 ./queued 0.3
    found SharedCore '[0,1]'
}

@test "another program on the processors is a note, and no fault of the launch" {
    use_threads gcc
    OMP_NUM_THREADS=2 taskset -c 0,1 ./queued 20 >/dev/null 3>&- &
    local other=$! status=0
    OMP_PLACES='{0},{1}' measure -- ./queued 0.3 || status=$?
    kill "$other"
    ((status == 0))
    passes 2
    holds '.run.notes | any(contains("other programs may be running"))'
}

@test "threads on the hardware threads of one core get a note, if other cores are free" {
    local noted='.run.notes | any(contains("hardware threads"))'
    use_threads gcc
    on_host 'core:2 pu:2' -- taskset -c 0,1 ./queued 0.1
    passes 2
    holds "$noted"
    for host in 'core:4 pu:1' 'core:1 pu:2'; do
        on_host "$host" -- taskset -c 0,1 ./queued 0.1
        holds "$noted | not"
    done
}

# --apprun

# cores_are COUNTS OPTION...: each rank's number of cores, then that of all ranks together. BINDING
# holds the user's options for the launcher.
cores_are() {
    measure --apprun="${BINDING-} ./queued" "${@:2}"
    lscpu --json --extended=cpu,core >cpus.json
    [[ $(jq -c --slurpfile host cpus.json '
        ($host[0].cpus | INDEX(.cpu)) as $cpus
        | map(select(.cpus))
        | def cores: [$cpus[.[].cpus[] | tostring].core] | unique | length;
          [(group_by(.rank)[] | cores), cores]' truth.json) == "$1" ]]
}

binds_by_itself() {
    use_hybrid "$1"
    cores_are '[2,2]' --ompnumthreads=2
    cores_are '[1,1,2]' --mpinumprocs=2 --ompnumthreads=1
    cores_are "[$CORES,$CORES,$CORES]" --mpinumprocs=2 --ompnumthreads="$CORES"
    cores_are "[$CORES,$CORES]" --ompnumthreads=$((CORES + 1))
    taskset -c 1 psc_frontend --propfile=/dev/null --apprun=./queued --ompnumthreads=1 >out
    [[ $(jq -c '.cpus // empty' out) == '[1]' ]]
}

@test "--apprun gives each thread a core under Open MPI, unless the user binds or cores are few" {
    binds_by_itself openmpi
    OMPI_MCA_hwloc_base_binding_policy=core cores_are '[1,1]' --ompnumthreads=2
    BINDING='--bind-to core' cores_are '[1,1]' --ompnumthreads=2
    BINDING='--mca hwloc_base_binding_policy core' cores_are '[1,1]' --ompnumthreads=2
    psc_frontend --propfile=/dev/null --apprun='echo rank' --mpinumprocs=$((CORES + 1)) \
        --ompnumthreads=1 >out
    [[ $(grep -c rank out) == $((CORES + 1)) ]]
}

@test "--apprun gives each thread a core under MPICH, unless the user binds or cores are few" {
    binds_by_itself mpich
    HYDRA_BINDING=core cores_are '[1,1]' --ompnumthreads=2
    BINDING='-bind-to core' cores_are '[1,1]' --ompnumthreads=2
}

@test "--apprun starts one rank without MPI by itself, and a script under mpirun" {
    use_threads gcc
    PATH=/nowhere "$PSC_BUILD/bin/psc_frontend" --propfile=report.psc --apprun=./queued
    measure --apprun='env ./queued' --ompnumthreads=2
    holds '.run.command == "env ./queued" and .run.threads == 2'
    use_mpi openmpi
    printf '#!/bin/sh\n' >script
    chmod +x script
    for command in ./script 'sh -c true'; do
        diagnose --apprun="$command"
        holds --arg command "$command" '.run.command == "mpirun -n 1 " + $command'
    done
}
