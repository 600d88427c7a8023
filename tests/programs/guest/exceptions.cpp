// C++ callers and exceptions, on two ranks.
#include "tests/programs/guest/ledger.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <dlfcn.h>
#include <stdexcept>
#include <thread>
#include <vector>

namespace solver
{
template <typename Item> struct Halo {
    std::vector<Item> out = std::vector<Item>(4, Item(rank)), in = std::vector<Item>(4);

    __attribute__((noinline)) void exchange(MPI_Datatype type)
    {
        COUNTED(8 * sizeof(Item), MPI_Sendrecv, out.data(), 4, type, next, 0, in.data(), 4, type,
                previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(in.back() == Item(previous));
    }
};

struct BarrierOnLeaving {
    ~BarrierOnLeaving()
    {
        CALL(MPI_Barrier, MPI_COMM_WORLD);
    }
};
} // namespace solver

static void classes()
{
    solver::Halo<int>().exchange(MPI_INT);
    solver::Halo<double>().exchange(MPI_DOUBLE);
}

static void throw_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("refused");
}

// MPI is left by an exception, and the next call comes from a destructor on the way out.
// Whether a call that never returned counts is left open: only this one is an MPI_Ssend.
static void throwing_handler()
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (int i = 0; i < 3; i++) {
        try {
            const solver::BarrierOnLeaving barrier;

            MPI_Ssend(&i, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD);
            CHECK(false);
        } catch (const std::runtime_error &error) {
            say("caught: %s", error.what());
        }
        classes();
    }
}

static void load_and_throw()
{
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW | RTLD_LOCAL);

    CHECK(library != nullptr);
    try {
        throw std::runtime_error("thrown");
    } catch (const std::runtime_error &) {
        CHECK(dlclose(library) == 0);
    }
}

// One thread keeps taking the loader's and the unwinder's locks, while the other waits for a late
// sender long enough for the tool to ask for its call stacks.
static void busy_loader()
{
    std::atomic<bool> finished(false);
    std::thread loader([&finished] {
        do
            load_and_throw();
        while (!finished);
    });

    for (int i = 0; i < 50; i++) {
        if (rank == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        classes();
        load_and_throw();
    }
    finished = true;
    loader.join();
}

const struct mode modes[] = {{"classes", classes},
                             {"throwing_handler", throwing_handler},
                             {"busy_loader", busy_loader},
                             {nullptr, nullptr}};
