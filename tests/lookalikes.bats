#!/usr/bin/env bats
# Waits that could be mistaken for something else, and what must not be mistaken for one.
load helpers
load truth

# on_both_mpis MODE CHECK...
on_both_mpis() {
    for mpi in openmpi mpich; do
        use_mpi "$mpi"
        measure -- "$MPIRUN" -n 2 "$(waits_program lookalikes)" "$1"
        "${@:2}"
    done
}

only_waited() {
    waited "$1" '[0]' '[1]'
    holds 'all(.findings[]; .key != "LargeMessages" or .seconds < 0.1)'
}

@test "the root of a broadcast waits for a late receiver" {
    on_both_mpis broadcast only_waited LateReceiver
}

@test "a member of a gather waits for the late root" {
    on_both_mpis gather only_waited LateReceiver
}

@test "a late rank at a collective file call is no file output" {
    use_mpi openmpi
    measure -- "$MPIRUN" -n 2 "$(waits_program lookalikes)" file
    waited WaitAtNxN '[0]' '[1]'
    holds 'all(.findings[]; .key != "MpiIo" or .call != "MPI_File_close")'
}

@test "a wait in MPI_Comm_create_group" {
    on_both_mpis group only_waited WaitAtNxN
}

@test "the waits of threads that take turns add up" {
    export OMPI_MPI_THREAD_LEVEL=2 MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_SERIALIZED
    on_both_mpis turns only_waited LateSender
}

@test "a persistent buffered send keeps its count and its place in the stream" {
    all_counted() {
        only_waited LateSender
        holds '[.mpi_calls[] | select(.call == "MPI_Start").bytes] == [4 * 1048576]'
    }
    on_both_mpis buffered all_counted
}

@test "after a wildcard receive is freed, waits are unclassified and not guessed" {
    unclassified() {
        not_found LateSender
        not_found SmallMessages
        holds '.mpi_calls[] | select(.call == "MPI_Sendrecv_replace") | .unclassified_seconds > 0.9 * .seconds'
    }
    on_both_mpis freed unclassified
}

@test "calls are still measured after an error handler has jumped out of one" {
    on_both_mpis jump only_waited LateSender
}

@test "ranks that end at different times wait in MPI_Finalize" {
    use_mpi mpich
    diagnose -- "$MPIRUN" -n 2 "$(compile tests/programs/waits/early_end.c)"
    holds 'any(.findings[]; .key == "WaitAtBarrier" and .call == "MPI_Finalize")'
}
