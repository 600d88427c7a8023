/* Prints each call into the OpenMP runtime and passes it on: the construct, and the return address
 * in the file; or "entry" and the outlined function. work() prints its return address as well. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

typedef long entry_point(long, long, long, long, long, long, long, long, long, long);

static void print(const char *what, void *address)
{
    struct link_map *module = NULL;
    Dl_info info;

    /* After a tail call out of outlined code, the return address is the runtime's own. */
    if (dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) && !*module->l_name)
        printf("%s\t%zu\n", what, (size_t)address - module->l_addr);
}

void work(int amount)
{
    (void)amount;
    print("work", __builtin_return_address(0));
}

void work_(const int *amount)
{
    (void)amount;
    print("work", __builtin_return_address(0));
}

#define LOGGED(symbol, what, address, is_skipped)                                                  \
    long symbol(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j)    \
    {                                                                                              \
        print(what, (void *)(address));                                                            \
        if (is_skipped)                                                                            \
            return 0;                                                                              \
        return ((entry_point *)dlsym(RTLD_NEXT, #symbol))(a, b, c, d, e, f, g, h, i, j);           \
    }

#define ENTRY(symbol, argument) LOGGED(symbol, "entry", argument, 0)
#define CALL(symbol, construct) LOGGED(symbol, construct, __builtin_return_address(0), 0)
/* SKIP_SINGLES leads the one thread the way that the others of a team would go. */
#define SINGLE(symbol)                                                                             \
    LOGGED(symbol, "omp single", __builtin_return_address(0), getenv("SKIP_SINGLES"))

ENTRY(GOMP_parallel, a)
ENTRY(GOMP_parallel_sections, a)
ENTRY(GOMP_task, a)
CALL(GOMP_barrier, "omp barrier")
CALL(GOMP_critical_start, "omp critical")
CALL(GOMP_loop_end, "omp for")
CALL(GOMP_loop_nonmonotonic_dynamic_start, "omp for")
CALL(GOMP_loop_ordered_dynamic_start, "omp for")
CALL(GOMP_ordered_start, "omp ordered")
CALL(GOMP_sections_end, "omp sections")
CALL(GOMP_sections_start, "omp sections")
SINGLE(GOMP_single_start)

ENTRY(__kmpc_fork_call, c)
ENTRY(__kmpc_omp_task_alloc, f)
CALL(__kmpc_barrier, "omp barrier")
CALL(__kmpc_critical, "omp critical")
CALL(__kmpc_dispatch_init_4, "omp for")
CALL(__kmpc_ordered, "omp ordered")
SINGLE(__kmpc_single)
