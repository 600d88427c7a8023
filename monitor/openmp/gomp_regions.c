/* GCC's parallel regions. The runtime gets our function in place of the outlined one. */
#include "monitor/core/loaded.h"
#include "monitor/openmp/gomp.h"

_Thread_local bool psc_gomp_is_forking;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
PSC_SHARED struct psc_symbol __start_psc_gomp_symbols[], __stop_psc_gomp_symbols[];

PSC_GOMP_SYMBOL(omp_get_thread_num);
PSC_GOMP_SYMBOL(omp_get_num_threads);
PSC_GOMP_SYMBOL(omp_get_max_threads);

static void run_body(void *argument)
{
    struct psc_team *team = argument;

    psc_gomp_is_forking = false;
    psc_team_enter(team, (unsigned)team->body.thread_number(), (unsigned)team->body.team_size());
    team->body.function(team->body.data);
    struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);
    if (member)
        psc_member_arrive(member);
}

/* Among several runtimes, a lookup waits for a dlopen in progress, whose constructor may be waiting
 * for this team. So the leader does all of them, at the first region of each object. */
static PSC_COLD void *prepare_symbols(const void *caller)
{
    for (struct psc_symbol *symbol = __start_psc_gomp_symbols; symbol < __stop_psc_gomp_symbols;
         symbol++)
        psc_next_prepare_for(symbol, caller);
    return psc_next(&omp_get_thread_num_symbol, caller);
}

static struct psc_team *open_region(uintptr_t function, uintptr_t data, unsigned threads,
                                    enum psc_directive directive)
{
    const void *caller = (const void *)function;
    void *thread_number = psc_next_shared(&omp_get_thread_num_symbol);

    if (PSC_UNLIKELY(!thread_number))
        thread_number = psc_next_routed(&omp_get_thread_num_symbol, caller);
    if (PSC_UNLIKELY(!thread_number))
        thread_number = prepare_symbols(caller);
    int (*most_threads)(void) = psc_next(&omp_get_max_threads_symbol, caller);
    struct psc_team *team =
        psc_team_open(psc_code_as(function | PSC_CODE_ENTRY, directive),
                      threads ? threads : (unsigned)most_threads(), PSC_FROM_GOMP);

    if (!team)
        return NULL;
    if (team->body.function != caller || team->body.thread_number != thread_number) {
        team->body.function = (void (*)(void *))function;
        team->body.thread_number = thread_number;
        team->body.team_size = psc_next(&omp_get_num_threads_symbol, caller);
    }
    PSC_UPDATE(team->body.data, (void *)data);
    psc_gomp_is_forking = true;
    return team;
}

#define REGION(function, words, directive, preparation)                                            \
    PSC_GOMP(function, words)                                                                      \
    {                                                                                              \
        const void *body = (const void *)a1;                                                       \
        struct psc_team *team = open_region(a1, a2, (unsigned)a3, directive);                      \
                                                                                                   \
        if (!team)                                                                                 \
            return PSC_GOMP_NEXT(function, words, body);                                           \
        preparation;                                                                               \
        a1 = (uintptr_t)run_body;                                                                  \
        a2 = (uintptr_t)team;                                                                      \
        uintptr_t result = PSC_GOMP_NEXT(function, words, body);                                   \
        psc_team_close(team);                                                                      \
        return result;                                                                             \
    }

REGION(GOMP_parallel, 4, PSC_OMP_PARALLEL, )
REGION(GOMP_parallel_reductions, 4, PSC_OMP_PARALLEL, team->body.first_word = *(void **)a2)
REGION(GOMP_parallel_sections, 5, PSC_OMP_SECTIONS, PSC_UPDATE(team->sections, (unsigned)a4))
REGION(GOMP_parallel_loop_static, 8, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_dynamic, 8, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_guided, 8, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_nonmonotonic_dynamic, 8, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_nonmonotonic_guided, 8, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_runtime, 7, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_nonmonotonic_runtime, 7, PSC_OMP_FOR, )
REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 7, PSC_OMP_FOR, )
