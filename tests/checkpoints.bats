#!/usr/bin/env bats
# The report while the run goes on.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's or an inner shell's
# shellcheck disable=SC2317 # scenarios run in a testbed
load helpers
load cluster

teardown() {
    touch release
}

# start_run OPTION...: resident runs under the tool, as $!, until a file "release" exists.
start_run() {
    timeout -k 5 100 psc_frontend "$@" -- "$MPIRUN" -n 2 ./resident >out 2>err 3>&- &
}

end_run() {
    touch release
    wait $!
    printed 2 ended
}

rounds() {
    jq '.mpi_calls[] | select(.call == "MPI_Allreduce").count' report.json
}

has_more_rounds_than() {
    read_report "$2" && (($(rounds) > $1))
}

is_checkpoint() {
    holds '(.run.complete | not) and .run.exit_status == null and .run.wall_seconds > 0'
    has_note 'still going'
}

@test "the report is read live, grows, and keeps a default name that was free" {
    use_resident mpich
    sh -c 'echo $$ >pid; echo theirs >"properties_all_$$.psc"
        exec psc_frontend -- "$MPIRUN" -n 2 ./resident' >out 2>err 3>&- &
    await test -s pid
    name=properties_all_$(<pid)
    await read_report "${name}_2.psc"
    is_checkpoint
    await has_more_rounds_than "$(rounds)" "${name}_2.psc"
    end_run
    read_report "${name}_2.psc"
    holds '.run.complete and all(.run.notes[]; contains("still going") | not)'
    [[ $(<"$name.psc") == theirs && $(echo ./*.psc) == "./$name.psc ./${name}_2.psc" ]]
}

@test "SIGKILL to everything leaves the last checkpoint" {
    use_resident mpich
    scenario() {
        start_run --propfile=report.psc
        await read_report
    }
    # The end of a testbed kills all its processes at once.
    in_testbed hosts 1 scenario
    printed 0 ended
    read_report
    is_checkpoint
    (($(rounds) > 0))
}

@test "a full disk keeps the last checkpoint, is said once, and the program goes on" {
    use_resident mpich
    scenario() {
        mkdir disk
        mount -t tmpfs -o size=256k none disk
        start_run --propfile=disk/report.psc
        await read_report disk/report.psc
        until grep -q 'no checkpoint' err; do
            cat /dev/zero >>disk/filler 2>/dev/null || sleep 0.1
        done
        # Each attempt makes and removes a draft.
        touch mark
        await test disk -nt mark
        end_run
        read_report disk/report.psc
        is_checkpoint
        [[ $(ls -A disk) == $'filler\nreport.psc' ]]
    }
    in_testbed hosts 1 scenario
    [[ $(grep -c 'no checkpoint.*No space left' err) == 1 ]]
    read_report properties_all_*.psc
    holds '.run.complete'
}

@test "a write that hangs holds up neither the ranks nor the agents" {
    use_resident mpich
    cc -shared -fPIC "$PSC_SOURCE/tests/programs/hosts/slow_disk.c" -o slow_disk.so
    LD_PRELOAD=$PWD/slow_disk.so start_run --propfile=report.psc
    await test -e stalled
    touch release
    await printed 2 ended
    [[ ! -e report.psc ]]
    rm stalled
    end_run
    read_report
    holds '.run.complete'
}

@test "a pipe or an open file gets one report, at the end" {
    use_resident mpich
    psc_frontend --propfile=/dev/fd/5 -- "$MPIRUN" -n 2 ./resident 100 5>file.psc &
    psc_frontend --propfile=/dev/fd/5 -- "$MPIRUN" -n 2 ./resident 100 5>&1 >out | cat >pipe.psc
    wait $!
    for report in file.psc pipe.psc; do
        read_report "$report"
        holds '.run.complete and .run.wall_seconds > 2'
    done
}

@test "an earlier report stays while there is nothing to say" {
    echo earlier >report.psc
    diagnose -- sh -c 'sleep 2; cat report.psc'
    [[ $(<out) == earlier ]]
}
