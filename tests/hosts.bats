#!/usr/bin/env bats
# Runs on several hosts, without a batch system.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's or an inner shell's
# shellcheck disable=SC2317,SC2029 # scenarios run in a testbed, whose ssh gets finished commands
load helpers
load truth
load cluster

waits_between_hosts() {
    use_mpi "$1"
    in_testbed hosts 3 measure -- "$MPIRUN" -host node1,node2,node3 -n 3 \
        "$(compile tests/programs/hosts/late.c -I "$PSC_SOURCE")"
    holds '.run.hosts == 3'
    waited LateSender '[0, 1]' '[2]'
    waited WaitAtBarrier '[1, 2]' '[0]'
    waited WaitAtNxN '[0, 2]' '[1]'
}

@test "the testbed's clocks are 1000 s apart" {
    in_testbed hosts 2 bash -c 'for node in node1 node2; do
        ssh $node python3 -c "\"import time; print(int(time.monotonic()))\""; done' >clocks
    (($(tail -n 1 clocks) - $(head -n 1 clocks) >= 1000))
}

@test "waits between hosts agree with the program's log, on Open MPI" {
    waits_between_hosts openmpi
}

@test "waits between hosts agree with the program's log, on MPICH" {
    waits_between_hosts mpich
}

@test "32 ranks on 4 hosts under three levels give the counts of one agent" {
    local counts='.mpi_calls | map([.call, .line, .count, .bytes]) | sort'
    use_resident openmpi
    OMPI_MCA_mpi_yield_when_idle=1 diagnose -- "$MPIRUN" -n 32 ./resident 5
    holds '.run.leaf_agents == 1'
    jq "$counts" report.json >alone.json

    in_testbed hosts 4 diagnose --maxcluster=4 --maxfan=3 -- \
        "$MPIRUN" -H node1:8,node2:8,node3:8,node4:8 ./resident 5
    saw_all 32 4 5
    holds '.run.tree_levels == 3 and .run.leaf_agents == 8 and .run.high_level_agents == 3'
    holds --slurpfile alone alone.json "($counts) == \$alone[0]"
}

@test "a script with jobs of both MPIs, also on the frontend's host" {
    use_resident mpich
    mv resident resident.mpich
    use_resident openmpi
    cat >job <<'END'
#!/bin/sh
printf 'head\nnode1\nnode2\n' >machines
mpirun.openmpi --hostfile machines -n 3 --map-by node ./resident 1
mpirun.mpich -f machines -n 3 ./resident.mpich 2
mpirun.mpich -f machines -n 3 ./resident.mpich 3
END
    chmod +x job
    in_testbed hosts 2 diagnose -- ./job
    holds '.run.complete and .run.jobs == 3 and .run.hosts == 3
        and (.mpi_calls | map(select(.call == "MPI_Allreduce")) | sort_by(.job) | map(.count))
            == [3, 6, 9]'
}

@test "Open MPI: -x, MPMD, another preload, daemons that start daemons, and a path with spaces" {
    use_resident openmpi
    mkdir -p 'my tools'/{bin,lib}
    cp "$PSC_BUILD/bin/psc_frontend" 'my tools/bin'
    cp -r "$PSC_BUILD/lib/psc" 'my tools/lib'
    PATH="$PWD/my tools/bin:$PATH" MARK=a in_testbed hosts 3 diagnose -- "$MPIRUN" \
        --mca routed_radix 1 -x MARK -H node1,node2 -n 2 resident 2 : -x LD_PRELOAD=libm.so.6 \
        -H node3 -n 1 sh -c 'echo "$LD_PRELOAD"; exec ./resident 2'
    saw_all 3 3 2
    printed 2 MARK=a
    printed 1 '^libpsc_monitor.so:libm.so.6$'
}

@test "Open MPI keeps the user's fork agent, from the line, the environment or a file" {
    use_resident openmpi
    mkdir .openmpi
    echo 'orte_fork_agent = env MARK=file' >.openmpi/mca-params.conf
    scenario() {
        diagnose -- "$MPIRUN" -H node1,node2 ./resident 1
        saw_all 2 2 1
        printed 2 MARK=file
        OMPI_MCA_orte_fork_agent='env MARK=variable' diagnose -- "$MPIRUN" -H node1,node2 ./resident 1
        saw_all 2 2 1
        printed 2 MARK=variable
        rm -r .openmpi
        diagnose -- "$MPIRUN" --mca orte_fork_agent 'env MARK=line' -H node1,node2 ./resident 1
        saw_all 2 2 1
        printed 2 MARK=line
    }
    HOME=$PWD in_testbed hosts 2 scenario
}

@test "Open MPI reaches other hosts for a user whose login shell is csh" {
    use_resident openmpi
    scenario() {
        echo "root:x:0:0::$HOME:/bin/tcsh" >passwd
        mount --bind passwd /etc/passwd
        MARK=a diagnose -- "$MPIRUN" --mca plm_rsh_assume_same_shell 0 -x MARK -H node1,node2 \
            sh -c 'echo "agent ${OMPI_MCA_orte_fork_agent-none}"; exec ./resident 1'
    }
    in_testbed hosts 2 scenario
    saw_all 2 2 1
    printed 2 'agent none'
}

runs_without_our_files() {
    use_resident "$1"
    scenario() {
        ssh node2 "mount -t tmpfs none '$PSC_BUILD/lib/psc'"
        ssh node3 "mount --bind /dev/null '$PSC_BUILD/lib/psc/psc_agent'"
        diagnose -- "$MPIRUN" -host node1,node2,node3 -n 3 ./resident 2
    }
    in_testbed hosts 3 scenario
    printed 3 'ended children=0 signals=0'
    holds '.run.lost_ranks == [1, 2] and (.run.complete | not)'
}

@test "the program runs where the monitor or the agent is missing, on Open MPI" {
    runs_without_our_files openmpi
}

@test "the program runs where the monitor or the agent is missing, on MPICH" {
    runs_without_our_files mpich
}

@test "hosts with an unreachable interface, and one with the same address everywhere" {
    use_resident openmpi
    scenario() {
        local host add='ip link add docker0 up type bridge; ip address add 172.17.0.1/16 dev docker0'
        sh -ec "$add; ip link add outer up type bridge; ip address add 10.88.0.254/24 dev outer"
        for host in 1 2 3; do
            # Packets to 10.88.0.254 vanish without an answer.
            ssh "node$host" "set -e; $add; ip link add outer up type veth peer name void
                ip link set void up; ip address add 10.88.0.$host/24 dev outer"
        done
        diagnose --maxfan=2 -- "$MPIRUN" -H node1,node2,node3 ./resident 2
    }
    in_testbed hosts 3 scenario
    saw_all 3 3 2
    holds '.run.tree_levels == 3'
}

# The pipes and sockets that these processes have open.
channels_of() {
    local pid
    for pid; do readlink "/proc/$pid/fd/"* || true; done | grep -E '^(pipe|socket):|/pts/' | sort -u
}

is_invisible() {
    use_resident "$1"
    scenario() {
        local tool ranks agents key
        diagnose -- "$MPIRUN" -host node1,node2 -n 2 ./resident &
        tool=$!
        await printed 2 begun
        await read_report
        mapfile -t ranks < <(sed -n 's/^begun //p' out)
        mapfile -t agents < <(pgrep -x psc_agent)
        ((${#agents[@]} == 4))
        channels_of "${agents[@]}" >ours
        channels_of "${ranks[@]}" >theirs
        [[ -s ours && -s theirs && -z $(comm -12 ours theirs) ]]
        [[ $(readlink "/proc/${ranks[0]}/fd/"*) != *memfd:psc* ]]
        key=$(tr '\0' '\n' <"/proc/${ranks[0]}/environ" | sed -n 's/^OMPI_PSC_KEY=//p')
        ps -eww -o args >commands
        touch release
        wait "$tool"
        ((${#key} > 40))
        [[ $(cat commands out err report.psc) != *"$key"* ]]
        await no_agent_runs
    }
    in_testbed hosts 2 scenario
    printed 2 'ended children=0 signals=0'
    holds '.run.complete'
}

@test "remote agents show no child, signal, descriptor or key, and end, on Open MPI" {
    is_invisible openmpi
}

@test "remote agents show no child, signal, descriptor or key, and end, on MPICH" {
    is_invisible mpich
}

@test "remote agents keep off the rank's core" {
    use_resident mpich
    (($(nproc) > 1)) || skip "there is only one core"
    scenario() {
        local core agent
        core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
        diagnose --maxfan=2 -- "$MPIRUN" -hosts node1,node2,node3 -n 3 taskset -c "$core" ./resident &
        await read_report
        for agent in $(pgrep -x psc_agent); do
            python3 -c "import os; print($core in os.sched_getaffinity($agent))"
        done >shares
        touch release
        wait $!
    }
    in_testbed hosts 3 scenario
    [[ $(sort shares | uniq -c) == *' 8 False' && $(<shares) != *True* ]]
}

@test "unseen ranks bring the advice --multi-host, which finds them" {
    use_resident mpich
    scenario() {
        # The frontend cannot see what the variable will hold.
        export WHERE='-hosts head,node1'
        diagnose -- sh -c '"$MPIRUN" $WHERE -n 2 ./resident 1'
        holds '.run.lost_ranks == [1]'
        has_note --multi-host
        diagnose --multi-host -- sh -c '"$MPIRUN" $WHERE -n 2 ./resident 1'
        saw_all 2 2 1
    }
    in_testbed hosts 1 scenario
}

@test "a TCP port opens only for other hosts, and never under --force-localhost" {
    scenario() {
        diagnose -- ss -Hltnp
        printed 0 psc_frontend
        export HYDRA_HOST_FILE=machines
        echo node1 >machines
        diagnose -- ss -Hltnp
        printed 1 psc_frontend
        diagnose --force-localhost -- ss -Hltnp
        printed 0 psc_frontend
    }
    in_testbed hosts 1 scenario
}
