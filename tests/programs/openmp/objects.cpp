// Exceptions inside constructs, and objects that the runtime copies for threads and tasks.
#include "planted.h"

#include <atomic>
#include <stdexcept>

static std::atomic<int> alive, damaged, caught, sum;

// Notices a copy that was made without its constructor, or moved afterwards.
struct Anchored {
    const Anchored *self = this;
    int value;

    explicit Anchored(int value) : value(value)
    {
        alive++;
    }
    Anchored(const Anchored &other) : Anchored(other.value)
    {
    }
    ~Anchored()
    {
        alive--;
        damaged += self != this;
    }
};

[[gnu::noinline]] static void fail(const Anchored &object)
{
    Anchored local(object);

    damaged += object.self != &object;
    throw std::runtime_error("planned");
}

static void use(const Anchored &object)
{
    try {
        fail(object);
    } catch (const std::runtime_error &) {
        caught++;
        sum += object.value;
    }
}

static void copy_everywhere(Anchored object)
{
#pragma omp parallel num_threads(2) firstprivate(object)
    {
#pragma omp critical
        use(object);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 10; i++)
            use(object);
        for (int i = 0; i < 10; i++) {
#pragma omp task firstprivate(object) if (i % 2)
            use(object);
        }
#pragma omp taskloop firstprivate(object) num_tasks(4)
        for (int i = 0; i < 10; i++)
            use(object);
    }
}

int main()
{
    copy_everywhere(Anchored(7));
    printf("%d alive, %d damaged, %d caught, sum %d\n", +alive, +damaged, +caught, +sum);
    uneven_region(2);
}
