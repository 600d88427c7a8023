#!/usr/bin/env bats
# Every family of calls from C: the data is right, and so are the counts and bytes of each line.
load helpers
load guest

@test "Open MPI: point-to-point calls in all forms" { runs_modes openmpi 2 messages.c forms; }
@test "MPICH: point-to-point calls in all forms" { runs_modes mpich 2 messages.c forms; }

@test "Open MPI: a test never blocks" { runs_modes openmpi 2 messages.c never_blocks; }
@test "MPICH: a test never blocks" { runs_modes mpich 2 messages.c never_blocks; }

@test "Open MPI: every way for a request to end" { runs_modes openmpi 2 requests.c lifetimes; }
@test "MPICH: every way for a request to end" { runs_modes mpich 2 requests.c lifetimes; }

@test "Open MPI: collectives in all forms" { runs_modes openmpi 3 collectives.c forms; }
@test "MPICH: collectives in all forms" { runs_modes mpich 3 collectives.c forms; }

ignored_arguments() { runs_modes "$1" 3 collectives.c ignored_arguments; }
@test "Open MPI: MPI_IN_PLACE, and arguments that MPI ignores" { ignored_arguments openmpi; }
@test "MPICH: MPI_IN_PLACE, and arguments that MPI ignores" { ignored_arguments mpich; }

@test "Open MPI: an intercommunicator" { runs_modes openmpi 3 collectives.c intercommunicator; }
@test "MPICH: an intercommunicator" { runs_modes mpich 3 collectives.c intercommunicator; }

objects() { runs_modes "$1" 2 objects.c communicators windows files immediate_collective_files; }
@test "Open MPI: communicators, one-sided calls and files" { objects openmpi; }
@test "MPICH: communicators, one-sided calls and files" { objects mpich; }

@test "Open MPI: the calls that ROMIO makes inside a file call are not counted" {
    OMPI_MCA_io=^ompio runs_modes openmpi 2 objects.c files
}

@test "MPICH: large-count point-to-point calls" { FLAGS=-DLARGE runs_modes mpich 2 messages.c forms; }

@test "MPICH: large-count collectives" {
    FLAGS=-DLARGE runs_modes mpich 3 collectives.c forms ignored_arguments
}

@test "MPICH: large-count one-sided and file calls" { FLAGS=-DLARGE objects mpich; }

errors() {
    runs_modes "$1" 2 errors.c errno errors
    diff bare/errors.0 errors.0
    diff bare/errors.1 errors.1
}
@test "Open MPI: errors and errno come back unchanged" { errors openmpi; }
@test "MPICH: errors and errno come back unchanged" { errors mpich; }

threads() { FLAGS=-DTHREAD_LEVEL=MPI_THREAD_MULTIPLE runs_modes "$1" 2 threads.c "$2"; }

concurrent_threads() {
    threads "$1" concurrent
    agrees_with_ledger by_thread
}
@test "Open MPI: concurrent threads are each counted exactly" { concurrent_threads openmpi; }
@test "MPICH: concurrent threads are each counted exactly" { concurrent_threads mpich; }

@test "Open MPI: 300 threads that leave a request behind" { threads openmpi short_lived; }
@test "MPICH: 300 threads that leave a request behind" { threads mpich short_lived; }
