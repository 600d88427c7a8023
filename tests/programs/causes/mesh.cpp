// mesh_cpp VARIANT: rank 1 has extra work in a virtual member of a class template.
#include "planted.h"

#include <memory>
#include <mpi.h>

namespace mesh
{
struct Grid {
    virtual ~Grid() = default;
    virtual void refine(double units) = 0;
    virtual void solve(double units) = 0;
};

template <int Dimensions> struct Adaptive : Grid {
    NOINLINE void refine(double units) override
    {
        COMPUTE(units); // refining
    }

    NOINLINE void solve(double units) override
    {
        COMPUTE(units);
    }
};
} // namespace mesh

int main(int argc, char **argv)
{
    std::unique_ptr<mesh::Grid> grid = std::make_unique<mesh::Adaptive<3>>();
    int rank = 0, size = 0;

    choose_variant(argc == 2 ? argv[1] : "");
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    start_log();
    for (int step = 0; step < STEPS; step++) {
        EXTRA_WORK(grid->refine(excess(rank == 1, size)));
        COMMON_WORK(grid->solve(COMMON));
        MPI_Barrier(MPI_COMM_WORLD);
        end_step();
    }
    print_log(rank, 1);
    MPI_Finalize();
}
