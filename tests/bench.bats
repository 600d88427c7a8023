#!/usr/bin/env bats
# The benchmark works, and refuses figures of a tool that measured nothing. No time is judged here.
load helpers

bench() {
    use_mpi openmpi
    type -P time >/dev/null || skip "GNU time is not installed"
    (($(nproc) >= 2)) || skip "the ranks are bound to two cores"
    run --separate-stderr "$PSC_SOURCE/bench/overhead.py" --bin "$PSC_BUILD/bin" --no-eztrace \
        --rounds 1 --iterations 1000 "$@"
}

@test "the benchmark gives figures for each case and tool" {
    bench --cases exchange hello --peer 'mine=sh -c "touch trace; exec \"$@\"" mine'
    ((status == 0))
    [[ $output == *'exchange c, ns'*'exchange fortran, ns'*'hello, ms'*'exit to diagnosis'* ]]
    [[ $(grep -cE '^ +(psc|mine) +[0-9]+ \([0-9]+\) +[-+][0-9]+ ' <<<"$output") == 6 ]]
}

@test "the benchmark refuses a peer that measured nothing" {
    bench --cases hello --peer idle=env
    ((status == 1))
    [[ -z $output && ${stderr-} == *'idle wrote no file'* ]]
}

@test "the benchmark gives figures and targets for OpenMP on both runtimes" {
    command -v clang >/dev/null || skip "clang is not installed"
    bench --cases region barrier critical task --openmp-peer 'mine=sh -c "touch trace; exec \"$@\"" mine'
    ((status == 0))
    [[ $output == *'region libgomp, ns'*'region libomp, ns'*'task libomp, ns'* ]]
    [[ $(grep -cE '^ +(psc|mine) +[0-9]+ \([0-9]+\) +[-+][0-9]+ ' <<<"$output") == 16 ]]
    [[ $(grep -c '^  target: ' <<<"$output") == 6 && $output == *'at most 25 ns added'* ]]
}
