#include "monitor/openmp/reckoning.h"

#include "monitor/core/ring.h"

enum {
    /* Reading a member's notes costs a cache miss. It is worth that after 2 µs, and this much more
     * for each thread. */
    MEMBERS_IN_A_MICROSECOND = 8,
    /* Threads with less than this part of the first one's work had none. */
    IDLE_PARTS = 20,
    /* From this part of a stretch on, the agent is to look for the cause of a wait. */
    NOTABLE_PARTS = 50,
};

/* The stretches of a team's members, side by side. */
struct survey {
    const struct psc_team *team;
    unsigned parity;
    uint64_t elapsed;
    uint64_t most_running, least_work, most_other_work; /* other than thread 0's */
    unsigned late;                                      /* the member with the most work */
    uint64_t most_unlocked;                             /* running without waiting for locks */
    struct psc_construct *last_lock; /* that has held up the one with the most running */
    uint64_t tasks, task_ticks;
    struct psc_piece longest_task;
    const struct psc_stretch *most_tasks;
};

struct verdict {
    psc_code code;
    enum psc_metric cost;
};

static uint64_t minus(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t work_of(const struct psc_stretch *stretch)
{
    return minus(stretch->running, stretch->blocked);
}

static const struct psc_stretch *stretch_of(const struct survey *survey, unsigned number)
{
    return &survey->team->members[number].stretches[survey->parity];
}

/* False if the members have not all passed the same barriers, as after a cancellation. */
static bool take_survey(struct survey *survey)
{
    survey->least_work = UINT64_MAX;
    survey->most_tasks = stretch_of(survey, 0);
    for (unsigned number = 0; number < survey->team->size; number++) {
        const struct psc_stretch *stretch = stretch_of(survey, number);
        if (stretch->ordinal != stretch_of(survey, 0)->ordinal)
            return false;
        if (stretch->running > survey->most_running)
            survey->last_lock = stretch->lock;
        survey->most_running = larger(survey->most_running, stretch->running);
        survey->most_unlocked =
            larger(survey->most_unlocked, minus(stretch->running, stretch->locked));
        survey->least_work = smaller(survey->least_work, work_of(stretch));
        if (number)
            survey->most_other_work = larger(survey->most_other_work, work_of(stretch));
        if (work_of(stretch) > work_of(stretch_of(survey, survey->late)))
            survey->late = number;
        if (!stretch->tasks)
            continue;
        survey->tasks += stretch->tasks;
        survey->task_ticks += stretch->task_ticks;
        if (stretch->longest_task.ticks > survey->longest_task.ticks)
            survey->longest_task = stretch->longest_task;
        if (stretch->tasks > survey->most_tasks->tasks)
            survey->most_tasks = stretch;
    }
    return true;
}

/* The code is 0 if the tasks are not what the team spent its time on. */
static struct verdict judge_tasks(const struct survey *survey)
{
    const struct psc_stretch *late = stretch_of(survey, survey->late);

    if (survey->elapsed < survey->tasks * psc_process.long_ticks &&
        survey->task_ticks < survey->tasks * psc_process.long_ticks &&
        survey->longest_task.ticks < survey->elapsed / 2)
        return (struct verdict){survey->most_tasks->frequent_task, PSC_METRIC_OMP_FINE_TASKS};
    if (survey->longest_task.code &&
        minus(work_of(late), late->task_ticks) < minus(survey->elapsed, survey->least_work) / 2)
        return (struct verdict){survey->longest_task.code, PSC_METRIC_OMP_UNEVEN_TASKS};
    /* The threads have shared their own work, and then the tasks unevenly. */
    if (survey->longest_task.code && !late->alone.code &&
        late->task_ticks > (work_of(late) - survey->least_work) / 2)
        return (struct verdict){survey->longest_task.code, PSC_METRIC_OMP_UNEVEN_TASKS};
    return (struct verdict){0};
}

/* A construct is to blame if the late thread was in it for half of the longest wait. */
static struct verdict judge(const struct survey *survey, psc_code barrier)
{
    const struct psc_stretch *late = stretch_of(survey, survey->late);
    uint64_t half_wait = (work_of(late) - survey->least_work) / 2;
    struct verdict verdict = survey->tasks ? judge_tasks(survey) : (struct verdict){0};

    if (verdict.code)
        return verdict;
    if (late->alone.code && late->alone.ticks >= half_wait)
        return (struct verdict){late->alone.code,
                                psc_code_directive(late->alone.code) == PSC_OMP_SINGLE
                                    ? PSC_METRIC_OMP_SINGLE
                                    : PSC_METRIC_OMP_MASTER};
    if (late->shared.code && late->shared.ticks >= half_wait)
        return (struct verdict){
            late->shared.code,
            psc_code_directive(late->shared.code) != PSC_OMP_SECTIONS ? PSC_METRIC_OMP_LOOP
            : late->sections < survey->team->size                     ? PSC_METRIC_OMP_FEW_SECTIONS
                                                  : PSC_METRIC_OMP_UNEVEN_SECTIONS};
    /* GCC compiles `master` to a plain test of the thread's number. */
    if (survey->most_other_work < work_of(stretch_of(survey, 0)) / IDLE_PARTS)
        return (struct verdict){barrier, PSC_METRIC_OMP_MASTER};
    return (struct verdict){barrier, psc_code_directive(barrier) == PSC_OMP_BARRIER
                                         ? PSC_METRIC_OMP_BARRIER
                                         : PSC_METRIC_OMP_REGION};
}

/* Waiting for a thread that was itself blocked is the fault of what blocked it. With tasks, even
 * the busiest thread may have been idle. */
static uint64_t lost_by(const struct survey *survey, const struct psc_stretch *stretch)
{
    return smaller(work_of(stretch_of(survey, survey->late)) - work_of(stretch),
                   survey->most_running - stretch->running) +
           (survey->tasks ? minus(survey->elapsed, survey->most_running) : 0);
}

/* Returns the excess. */
static uint64_t share_out(const struct survey *survey, struct psc_construct *construct,
                          struct psc_thread_share *shares)
{
    double sum = 0;
    double squares = 0;

    for (unsigned number = 0; number < survey->team->size; number++) {
        uint64_t lost = lost_by(survey, stretch_of(survey, number));
        shares[number].lost += lost;
        shares[number].work += work_of(stretch_of(survey, number));
        sum += (double)lost;
        squares += (double)lost * (double)lost;
    }
    /* The typical wait: threads that are nearly as late as the last hardly count. */
    uint64_t excess = sum > 0 ? (uint64_t)(squares / sum) : 0;
    shares[survey->late].delay += excess;
    construct->excess += excess;
    construct->pieces += survey->tasks ? survey->tasks : stretch_of(survey, survey->late)->sections;
    construct->piece_ticks += survey->task_ticks;
    return excess;
}

static void log_stretch(const struct psc_team *team, struct psc_segment *segment,
                        struct psc_record record)
{
    if (record.exit - record.id >= psc_process.long_ticks && team->is_outermost &&
        team->thread->is_first)
        psc_ring_append(&segment->stretches, &record, 1);
}

static struct psc_construct *meet(const struct psc_team *team, struct psc_construct_key key,
                                  uint64_t now)
{
    key.leader = team->leader;
    key.threads = team->size - key.first_thread;
    struct psc_construct *construct = psc_construct_of(team->thread, key);
    if (construct) {
        construct->first = construct->count++ ? construct->first : now;
        construct->last = now;
    }
    return construct;
}

/* Returns the time that no thread's work accounts for. */
static PSC_PLAIN uint64_t reckon_members(const struct psc_team *team, psc_code barrier,
                                         uint64_t now, struct psc_segment *segment)
{
    const struct psc_member *leader = team->members;
    struct survey survey = {
        .team = team, .parity = leader->stretch->ordinal & 1, .elapsed = now - leader->began};

    if (!take_survey(&survey))
        return 0;
    if (survey.last_lock)
        survey.last_lock->excess += survey.most_running - survey.most_unlocked;
    struct verdict verdict = judge(&survey, barrier);
    struct psc_construct *construct =
        meet(team, (struct psc_construct_key){verdict.code, verdict.cost, .has_shares = true}, now);
    if (construct && share_out(&survey, construct, &segment->shares[construct->shares - 1]) >
                         survey.elapsed / NOTABLE_PARTS) {
        log_stretch(team, segment,
                    (struct psc_record){.id = leader->began,
                                        .enter = leader->began + leader->stretch->running,
                                        .exit = now,
                                        .peer = survey.late,
                                        .slot = construct->index});
    }
    return survey.tasks ? 0 : minus(survey.elapsed, survey.most_running);
}

PSC_HOT void psc_reckon_barrier(struct psc_team *team, psc_code barrier, uint64_t now,
                                struct psc_segment *segment)
{
    const struct psc_member *leader = team->members;
    uint64_t elapsed = minus(now, leader->began);
    bool is_long = elapsed * MEMBERS_IN_A_MICROSECOND >
                   psc_process.short_ticks * (2 * MEMBERS_IN_A_MICROSECOND + team->size);
    uint64_t lost = is_long ? reckon_members(team, barrier, now, segment)
                            : minus(elapsed, leader->stretch->running);
    struct psc_construct *overhead = meet(
        team, (struct psc_construct_key){.code = barrier, .cost = PSC_METRIC_OMP_OVERHEAD}, now);

    if (!overhead)
        return;
    overhead->lost += lost;
    overhead->work += is_long ? 0 : work_of(leader->stretch);
    if (!leader->stretch->ordinal)
        team->starting = minus(leader->began, team->forked);
    if (psc_code_directive(barrier) == PSC_OMP_PARALLEL)
        overhead->lost += team->starting;
}

void psc_reckon_serial(struct psc_team *team, struct psc_segment *segment)
{
    struct psc_serial *serial = &segment->serial;

    if (team->size > serial->threads)
        serial->threads = team->size;
    if (!team->thread->is_first) {
        PSC_UPDATE(serial->other_leaders, 1);
        return;
    }
    uint64_t since = serial->since;
    serial->since = 0;
    /* That is the runtime on its way out and in again. */
    if (since && minus(team->forked, since) < psc_process.short_ticks / 2) {
        team->forked = since;
        return;
    }
    uint64_t in_mpi = team->thread->watch->mpi_ticks - serial->mpi_ticks_before;
    struct psc_construct *construct =
        meet(team,
             (struct psc_construct_key){psc_code_as(team->code, PSC_OMP_PARALLEL),
                                        PSC_METRIC_OMP_SERIAL, .first_thread = 1},
             team->forked);
    if (!construct || !since)
        return;
    construct->lost += minus(minus(team->forked, since), in_mpi);
    log_stretch(
        team, segment,
        (struct psc_record){
            .id = since, .enter = team->forked, .exit = team->forked, .slot = construct->index});
}
