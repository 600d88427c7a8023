#include "agents/leaf/threads.h"

#include "agents/events.h"
#include "agents/leaf/constructs.h"

/* A sample costs its thread some 20 µs. So sampling is dense only while there are few samples:
 * early in a run, and for a while after the search has asked. No period is round, as loops often
 * are. */
static const int64_t shortest_period = 1013000, first_period = 2027000, longest_period = 20270000;
enum {
    EARLY_SAMPLES = 300,
    WANTED_SAMPLES = 1500,
    NS_PER_LEAF_SAMPLE = 200000,
};
/* Each context switch of a sampled thread costs some microseconds, whatever the period. */
static const double most_switches_a_second = 2000;
static const double notable_mpi_share = 0.3;
static const int64_t request_lifetime = 2 * PSC_SECOND;

struct reading {
    struct psc_rank *rank;
    guint index;
};

static void clear_thread(gpointer thread)
{
    psc_sampler_destroy(((struct psc_rank_thread *)thread)->sampler);
}

void psc_threads_init(struct psc_threads *threads)
{
    *threads = (struct psc_threads){
        .list = g_array_new(false, true, sizeof(struct psc_rank_thread)), .read = psc_now_ns()};
    g_array_set_clear_func(threads->list, clear_thread);
}

void psc_threads_clear(struct psc_threads *threads)
{
    g_array_unref(threads->list);
}

void psc_threads_hurry(struct psc_threads *threads, int64_t now)
{
    threads->wanted = now + request_lifetime;
}

static int64_t choose_period(struct psc_rank *rank, unsigned crowd, int64_t now)
{
    struct psc_threads *threads = &rank->threads;
    int64_t period = CLAMP((now - rank->joined) / EARLY_SAMPLES, first_period, longest_period);

    if (now < threads->wanted) {
        threads->hurried += MAX(0, now - threads->read);
        period = MIN(period, MAX(threads->hurried / WANTED_SAMPLES, shortest_period));
    }
    threads->read = now;
    return MAX(period, (int64_t)crowd * NS_PER_LEAF_SAMPLE + 1013);
}

static void on_sample(const struct psc_sample *sample, void *context)
{
    const struct reading *reading = context;
    struct psc_rank *rank = reading->rank;
    struct psc_moment moment = {
        .time = sample->time,
        .trace = psc_traces_find(rank->traces, rank->space, sample->stack),
        .seconds = (float)sample->weight / PSC_SECOND,
        .thread = (uint16_t)(rank->segment->watches[reading->index].number % PSC_MAX_TEAM),
        .leads = reading->index == psc_rank_main_thread(rank)};

    /* Of a thread that is neither the main one nor in its teams, nobody asks what it did. */
    if (moment.leads || moment.thread)
        psc_history_add_moment(&rank->history, moment);
    if (moment.trace->is_atomic)
        psc_constructs_add_atomic(rank, &moment);
}

/* A period of 0 stops sampling. */
static void follow(struct psc_rank *rank, struct psc_rank_thread *thread, int64_t period)
{
    g_autoptr(GError) error = NULL;

    g_clear_pointer(&thread->sampler, psc_sampler_destroy);
    thread->period = period;
    if (thread->id > 0 && period && !rank->ended)
        thread->sampler = psc_sampler_create(rank->pid, thread->id, period, &error);
    if (error && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        rank->threads.problem = psc_intern(error->message);
}

/* In a container, a process has other ids than we see. */
static pid_t id_of(struct psc_rank *rank, guint index)
{
    if (rank->segment->pid == rank->pid)
        return rank->segment->watches[index].id;
    if (index + 1 == rank->segment->first_thread)
        return rank->pid;
    rank->threads.problem = psc_intern("the ranks run in a process namespace of their own, where "
                                       "only their first threads can be sampled");
    return 0;
}

/* A steady period that is a multiple of a loop's step keeps hitting the same part of the step. So a
 * dense one changes at each reading. Sparse ones have too few samples between two readings. */
static void adjust_period(struct psc_rank_thread *thread, int64_t period)
{
    if (period <= first_period)
        thread->period = (int64_t)((double)period * g_random_double_range(1, 1.2));
    else if (4 * period > 5 * thread->period || 5 * period < 4 * thread->period)
        thread->period = period;
    psc_sampler_set_period(thread->sampler, thread->period);
}

int64_t psc_threads_sample(struct psc_rank *rank, unsigned crowd, int64_t now)
{
    GArray *list = rank->threads.list;
    uint32_t count = rank->segment->watch_count;
    int64_t period = choose_period(rank, crowd, now);
    bool is_warm = psc_sampler_warm_up();
    int64_t patience = is_warm ? INT64_MAX : 0;

    if (rank->threads.is_restless)
        rank->history.sampled_since = INT64_MAX;
    g_array_set_size(list, MAX(list->len, MIN(count, PSC_MAX_WATCHES)));
    for (guint index = 0; index < list->len; index++) {
        struct psc_rank_thread *thread = &g_array_index(list, struct psc_rank_thread, index);
        pid_t id = rank->ended ? thread->id : id_of(rank, index);
        bool is_wanted = is_warm && !rank->threads.is_restless;
        if (thread->sampler)
            psc_sampler_read(thread->sampler, on_sample, &(struct reading){rank, index});
        if (id != thread->id)
            *thread = (struct psc_rank_thread){.id = id, .sampler = thread->sampler};
        if (!is_wanted || !thread->period)
            follow(rank, thread, is_wanted ? period : 0);
        if (!thread->sampler || rank->ended)
            continue;
        adjust_period(thread, period);
        if (index == psc_rank_main_thread(rank)) {
            rank->history.sampled_since = MIN(rank->history.sampled_since, psc_now_ns());
            rank->history.period = (double)thread->period / PSC_SECOND;
        }
        patience = MIN(patience, psc_sampler_patience(thread->sampler));
    }
    return patience;
}

/* Returns how often it has been switched to since the last look. */
static double look_at(pid_t process, struct psc_rank_thread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/schedstat", process, thread->id);
    g_autofree char *text = NULL;
    char *second_number = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    double before = thread->switches;

    if (!second_number)
        return 0;
    thread->queued_seconds = g_ascii_strtod(second_number, &second_number) / PSC_SECOND;
    thread->switches = g_ascii_strtod(second_number, NULL);
    sched_getaffinity(thread->id, sizeof thread->allowed, thread->allowed);
    return before > 0 ? thread->switches - before : 0;
}

void psc_threads_look(struct psc_rank *rank)
{
    struct psc_threads *threads = &rank->threads;
    double seconds = (double)(rank->now - threads->looked) / PSC_SECOND;
    double switches = 0;

    /* A rank that has ended waits for us, so there is one last look. */
    if (rank->ended && threads->looked == rank->now)
        return;
    threads->looked = rank->now;
    for (guint i = 0; i < threads->list->len; i++) {
        double own = look_at(rank->pid, &g_array_index(threads->list, struct psc_rank_thread, i));
        switches = MAX(switches, own);
    }
    double before = threads->mpi_seconds;
    threads->mpi_seconds =
        rank->in_mpi +
        psc_ticks_to_seconds(rank->scale,
                             rank->segment->watches[psc_rank_main_thread(rank)].mpi_ticks);
    /* A rank that naps or yields while it waits in MPI loses nothing by it. */
    if (rank->ended || threads->mpi_seconds - before > notable_mpi_share * seconds)
        return;
    threads->is_restless =
        switches > most_switches_a_second * seconds / (threads->is_restless ? 2 : 1);
    threads->restless_seconds += threads->is_restless ? seconds : 0;
}
