#!/usr/bin/env bats
# Each call counts once and at its own line, from every language.
load helpers
load guest

# The program also passes Fortran's MPI_IN_PLACE, MPI_BOTTOM, ignored statuses and strings.
from_fortran() {
    local program
    use_mpi "$1"
    program=$(fortran "${@:2}")
    measured "$MPIRUN" -n 2 "$program"
}
@test "Open MPI: mpif.h" { from_fortran openmpi; }
@test "MPICH: mpif.h" { from_fortran mpich; }
@test "Open MPI: the mpi module" { from_fortran openmpi -DMODULE; }
@test "MPICH: the mpi module" { from_fortran mpich -DMODULE; }
@test "Open MPI: the mpi_f08 module" { from_fortran openmpi -DF08; }
@test "MPICH: the mpi_f08 module, with large counts" { from_fortran mpich -DF08 -DLARGE; }

cxx_program() {
    local ledger
    ledger=$(build ledger.c -c -DTHREAD_LEVEL=MPI_THREAD_FUNNELED) && build exceptions.cpp "$ledger"
}

throwing_handler() {
    local program
    use_mpi "$1"
    program=$(cxx_program)
    unchanged "$MPIRUN" -n 2 "$program" classes throwing_handler
    agrees_with_ledger by_line Ssend
    holds 'any(.mpi_calls[]; .call == "MPI_Sendrecv" and (.function | test("Halo<.*exchange")))'
}
@test "Open MPI: C++, with an error handler that throws" { throwing_handler openmpi; }
@test "MPICH: C++, with an error handler that throws" { throwing_handler mpich; }

busy_loader() {
    local program library
    use_mpi "$1"
    program=$(cxx_program)
    library=$(build_without_mpi stub.c -shared -fPIC)
    LIBRARY=$library measured "$MPIRUN" -n 2 "$program" busy_loader
}
@test "Open MPI: no deadlock with a thread that is in dlopen or a throw" { busy_loader openmpi; }
@test "MPICH: no deadlock with a thread that is in dlopen or a throw" { busy_loader mpich; }

# Debian builds mpi4py for Open MPI alone. guest_loading.bats opens MPICH in the same way.
@test "Open MPI: mpi4py" {
    use_mpi openmpi
    /usr/bin/python3 -c 'import mpi4py' || skip "mpi4py is not installed"
    unchanged "$MPIRUN" -n 2 /usr/bin/python3 "$PSC_SOURCE/$GUEST/ring.py"
    holds '.run.complete and .run.ranks == 2 and all(.mpi_calls[] | select(.call != "MPI_Finalize");
        .module | test("mpi4py"))' # its exit handler jumps to MPI_Finalize, leaving no trace
    holds 'def total(f): map(f) | add;
        .mpi_calls | group_by(.call) | INDEX(.[0].call) | map_values([total(.count), total(.bytes)])
        | [.MPI_Ssend, .MPI_Irecv, .MPI_Wait, .MPI_Allreduce, .MPI_Finalize]
          == [[14, 280], [14, 280], [14, 0], [2, 40], [2, 0]]'
}
