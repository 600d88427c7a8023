// MPI calls in C++ scopes, and through MPI's own C++ bindings.
#include "log.h"

#include <mpi.h>

namespace mesh
{
struct Halo {
    NOT_INLINED void exchange(int, double) const;
};

void Halo::exchange(int, double) const
{
    NEXT_LINE_IN("mesh::Halo::exchange");
    MPI_Barrier(MPI_COMM_WORLD);
}

template <typename T> NOT_INLINED T share(T value)
{
    NEXT_LINE_IN("mesh::share<int>");
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return value;
}

namespace
{
struct Hidden {
    static INLINED void wait()
    {
        NEXT_LINE_IN("mesh::(anonymous namespace)::Hidden::wait");
        MPI_Barrier(MPI_COMM_WORLD);
        GO_ON();
    }
};
} // namespace

NOT_INLINED void has_local_class(int)
{
    struct Local {
        static NOT_INLINED void wait(long)
        {
            NEXT_LINE_IN("mesh::has_local_class::Local::wait");
            MPI_Barrier(MPI_COMM_WORLD);
            GO_ON();
        }
    };
    Local::wait(1);
}

NOT_INLINED void uses_bindings()
{
#ifdef __OPTIMIZE__
    MPI::Intracomm &world = MPI::COMM_WORLD;

    NEXT_LINE_IN("mesh::uses_bindings");
    world.MPI::Comm::Barrier();
    GO_ON();
#endif
}
} // namespace mesh

int main(int argc, char **)
{
    mesh::Halo().exchange(argc, 1.0);
    mesh::share(argc);
    mesh::Hidden::wait();
    mesh::has_local_class(argc);
    mesh::uses_bindings();
}
