/* The events of a runtime that has the OpenMP tools interface, such as LLVM's and Intel's. */
#include "monitor/core/loaded.h"
#include "monitor/openmp/gomp.h"

#include PSC_OMPT_HEADER
#include <stdlib.h>
#include <unistd.h>

static _Thread_local struct psc_entry entry __attribute__((tls_model("initial-exec")));

static struct psc_object runtime_library; /* empty if the runtime is a part of the executable */

/* LLVM's hidden helpers for target tasks are a team, which a thread of the runtime's own starts. */
static bool starts_helpers(const void *caller)
{
    return psc_object_holds(&runtime_library, caller) && !psc_seat.region && gettid() != getpid();
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned threads, int flags, const void *caller)
{
    (void)task, (void)frame;
    parallel->ptr = NULL;
    if (psc_gomp_is_forking || starts_helpers(caller))
        return;
    if (!(flags & ompt_parallel_league)) {
        parallel->ptr =
            psc_team_open(psc_code_of(caller, PSC_OMP_PARALLEL), threads, PSC_FROM_OMPT);
        return;
    }
    /* Teams run side by side, each with a leader of its own. */
    struct psc_segment *segment = psc_process_is_measured() ? psc_process.segment : NULL;
    if (segment)
        segment->serial.other_leaders = 1;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *caller)
{
    (void)task, (void)flags, (void)caller;
    if (parallel && parallel->ptr)
        psc_team_close(parallel->ptr);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned number, int flags)
{
    if (endpoint != ompt_scope_begin || flags & ompt_task_initial)
        return;
    task->value = PSC_OWN_WORK;
    if (parallel->ptr)
        psc_team_enter(parallel->ptr, number, size);
    else if (number)
        psc_seat = (struct psc_seat){0};
}

static PSC_HOT void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                            ompt_data_t *parallel, ompt_data_t *task, const void *caller)
{
    struct psc_member *member = psc_member_of_team(PSC_FROM_OMPT);
    bool is_for_tasks = kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup;

    (void)task;
    if (!member || kind == ompt_sync_region_reduction)
        return;
    if (is_for_tasks)
        psc_member_switch(member, (member->doing & ~PSC_PAUSED) |
                                      (endpoint == ompt_scope_begin ? PSC_PAUSED : 0));
    else if (endpoint == ompt_scope_begin)
        psc_member_arrive(member);
    /* Of a region's last barrier, workers hear the end only when the next region begins. */
    else if (parallel && kind != ompt_sync_region_barrier_implicit_parallel)
        psc_team_depart(member, caller);
}

static void mark(enum psc_directive directive, ompt_scope_endpoint_t endpoint, uint64_t count,
                 const void *caller)
{
    struct psc_member *member = psc_member_of_team(PSC_FROM_OMPT);

    if (member)
        psc_member_open(member, endpoint == ompt_scope_begin ? psc_code_of(caller, directive) : 0,
                        directive == PSC_OMP_SECTIONS ? count : 0);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *caller)
{
    (void)parallel, (void)task;
    if (kind == ompt_work_single_executor)
        mark(PSC_OMP_SINGLE, endpoint, count, caller);
    else if (kind == ompt_work_sections)
        mark(PSC_OMP_SECTIONS, endpoint, count, caller);
    /* Newer runtimes have a kind of loop for each schedule. */
    else if (kind != ompt_work_single_other && kind != ompt_work_taskloop &&
             kind != ompt_work_distribute)
        mark(PSC_OMP_FOR, endpoint, count, caller);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *caller)
{
    (void)parallel, (void)task;
    mark(PSC_OMP_MASTER, endpoint, 0, caller);
}

/* Locks are left to the wrappers of omp_set_lock, which serve every runtime. */
static PSC_HOT void on_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                               ompt_wait_id_t id, const void *caller)
{
    (void)hint, (void)implementation, (void)id;
    if (psc_seat.source != PSC_FROM_OMPT)
        return;
    if (kind == ompt_mutex_critical)
        entry = psc_entry_begin(psc_code_of(caller, PSC_OMP_CRITICAL), PSC_METRIC_OMP_CRITICAL);
    else if (kind == ompt_mutex_ordered)
        entry = psc_entry_begin(psc_code_of(caller, PSC_OMP_ORDERED), PSC_METRIC_OMP_ORDERED);
    else if (kind == ompt_mutex_atomic)
        entry = psc_entry_begin(psc_code_of(caller, PSC_OMP_ATOMIC), PSC_METRIC_OMP_ATOMIC);
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *caller)
{
    (void)kind, (void)id, (void)caller;
    if (!entry.construct)
        return;
    psc_entry_end(entry);
    entry.construct = NULL;
}

/* A task's data holds what the thread was doing when it last left it. */
static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *caller)
{
    struct psc_member *member = psc_member_of_team(PSC_FROM_OMPT);

    (void)parent, (void)frame, (void)has_dependences;
    if (!member || !(flags & ompt_task_explicit))
        return;
    task->value = psc_code_of(caller, PSC_OMP_TASK);
    psc_member_switch_tasks(member, member->doing);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    struct psc_member *member = psc_member_of_team(PSC_FROM_OMPT);

    if (!member || !prior || !next || status == ompt_task_early_fulfill ||
        status == ompt_task_late_fulfill)
        return;
    /* A task that was discarded has never been switched to. */
    if (status == ompt_task_cancel && (member->doing & ~PSC_PAUSED) != prior->value)
        return;
    prior->value = psc_member_switch_tasks(member, next->value);
    if (status == ompt_task_complete || status == ompt_task_detach)
        psc_member_count_task(member, prior->value & ~PSC_PAUSED);
}

static int initialise(ompt_function_lookup_t lookup, int device, ompt_data_t *tool)
{
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

    (void)device, (void)tool;
    if (!psc_object_holding((const void *)lookup, &runtime_library) || !*runtime_library.name)
        runtime_library = (struct psc_object){0};
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set(ompt_callback_work, (ompt_callback_t)on_work);
    set(ompt_callback_masked, (ompt_callback_t)on_masked);
    set(ompt_callback_mutex_acquire, (ompt_callback_t)on_acquire);
    set(ompt_callback_mutex_acquired, (ompt_callback_t)on_acquired);
    set(ompt_callback_task_create, (ompt_callback_t)on_task_create);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
    return 1;
}

static void finalise(ompt_data_t *tool)
{
    (void)tool;
}

/* A runtime takes one tool, so we give way to any other. */
PSC_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t ours = {initialise, finalise, {0}};
    ompt_start_tool_result_t *(*next)(unsigned, const char *) = psc_lookup("ompt_start_tool", NULL);
    ompt_start_tool_result_t *other = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");

    if (!psc_process_prepare() || !psc_process.wishes.openmp)
        return other;
    if (!other && !(libraries && *libraries) && !psc_lookup("__tsan_init", NULL))
        return &ours;
    if (psc_process_is_measured())
        psc_process.segment->ompt_taken = true;
    return other;
}
