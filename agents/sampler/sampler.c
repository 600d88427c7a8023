#include "agents/sampler/sampler.h"

#include "agents/sampler/event.h"
#include "common/clock.h"

enum {
    /* A sample can take 20 microseconds; closer ones would miss their turns. */
    SHORTEST_PERIOD_NS = 100000,
    KERNEL_SP = 7,
    KERNEL_IP = 8,
};

/* The kernel does not say which period a task-clock sample ended, so changes are kept here until
 * the samples before them have been read. */
struct change {
    int64_t time;
    int64_t period;
    int64_t cut_short; /* what had passed of the period before it */
};

struct psc_sampler {
    struct psc_event event;
    GQueue changes;
    int64_t period;        /* now */
    uint64_t period_since; /* the thread's run time when it was set */
    int64_t read_period;   /* at the point up to which the ring has been read */
    int64_t read_time;
    int64_t carried;       /* weight for the next sample */
    int64_t throttled_at;  /* 0 unless the kernel has paused the event */
    int64_t dropped;       /* weight that is still to be handed over */
    uint64_t lost_weighed; /* samples */
    uint64_t lost_in_ring; /* samples, by the ring's own records */
};

struct reading {
    struct psc_sampler *sampler;
    psc_sample_handler *handler;
    void *context;
};

bool psc_sampler_warm_up(void)
{
    return psc_event_warm_up();
}

struct psc_sampler *psc_sampler_create(pid_t process, pid_t thread, int64_t period_ns,
                                       GError **error)
{
    int64_t period = MAX(period_ns, SHORTEST_PERIOD_NS);
    struct psc_sampler sampler = {.period = period, .read_period = period};

    if (!psc_event_open(&sampler.event, process, thread, period, error))
        return NULL;
    return g_memdup2(&sampler, sizeof sampler);
}

void psc_sampler_destroy(struct psc_sampler *sampler)
{
    if (!sampler)
        return;
    psc_event_close(&sampler->event);
    g_queue_clear_full(&sampler->changes, g_free);
    g_free(sampler);
}

/* The ring and the event's totals both count the lost samples; whichever is ahead decides. */
static void weigh_lost(struct psc_sampler *sampler, uint64_t total, int64_t period)
{
    if (total <= sampler->lost_weighed)
        return;
    sampler->dropped += (int64_t)(total - sampler->lost_weighed) * period;
    sampler->lost_weighed = total;
}

void psc_sampler_set_period(struct psc_sampler *sampler, int64_t period_ns)
{
    struct change change = {.period = MAX(period_ns, SHORTEST_PERIOD_NS)};

    if (change.period == sampler->period || !psc_event_set_period(&sampler->event, change.period))
        return;
    change.time = psc_now_ns();
    struct psc_event_totals totals = psc_event_totals(&sampler->event);
    weigh_lost(sampler, totals.lost, sampler->period);
    change.cut_short = (totals.run_ns - sampler->period_since) % sampler->period;
    g_queue_push_tail(&sampler->changes, g_memdup2(&change, sizeof change));
    sampler->period = change.period;
    sampler->period_since = totals.run_ns;
}

static void advance_to(struct psc_sampler *sampler, int64_t time)
{
    const struct change *change;

    while ((change = g_queue_peek_head(&sampler->changes)) && change->time <= time) {
        sampler->read_period = change->period;
        sampler->carried += change->cut_short;
        g_free(g_queue_pop_head(&sampler->changes));
    }
    sampler->read_time = MAX(sampler->read_time, time);
}

static void copy_from_ring(const struct psc_event *event, uint64_t position, void *to, size_t size)
{
    size_t start = position & (event->ring_size - 1);
    size_t before_end = MIN(size, event->ring_size - start);

    memcpy(to, event->ring + start, before_end);
    memcpy((char *)to + before_end, event->ring, size - before_end);
}

static uint64_t word_at(const struct psc_event *event, uint64_t position)
{
    uint64_t word;

    copy_from_ring(event, position, &word, sizeof word);
    return word;
}

static void copy_stack(const struct psc_event *event, uint64_t position,
                       const struct psc_event_sample *record, struct psc_stack_sample *stack)
{
    /* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15 */
    static const int by_dwarf_number[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16};
    uint64_t bytes = position + sizeof *record;
    uint64_t filled = word_at(event, bytes + record->stack_size);

    memset(stack->registers, 0, sizeof stack->registers);
    for (size_t i = 0; i < G_N_ELEMENTS(by_dwarf_number); i++)
        stack->registers[i] = record->registers[by_dwarf_number[i]];
    stack->pc = record->registers[KERNEL_IP];
    stack->address = record->registers[KERNEL_SP];
    stack->size = MIN(filled, PSC_EVENT_STACK_BYTES);
    copy_from_ring(event, bytes, stack->bytes, stack->size);
}

static void hand_over_dropped(const struct reading *reading)
{
    struct psc_sampler *sampler = reading->sampler;
    struct psc_sample sample = {sampler->read_time, sampler->dropped, NULL};

    sampler->dropped = 0;
    if (sample.weight)
        reading->handler(&sample, reading->context);
}

/* The kernel stamps samples with the host's clock, which a time namespace shifts for us. */
static int64_t clock_offset(void)
{
    static int64_t offset;
    static bool is_known;
    g_autofree char *text = NULL;

    if (!is_known && g_file_get_contents("/proc/self/timens_offsets", &text, NULL, NULL) &&
        g_str_has_prefix(text, "monotonic")) {
        char *nanoseconds;
        offset = g_ascii_strtoll(text + strlen("monotonic"), &nanoseconds, 10) * 1000000000;
        offset += g_ascii_strtoll(nanoseconds, NULL, 10);
    }
    is_known = true;
    return offset;
}

static void hand_over_sample(const struct reading *reading, uint64_t position)
{
    struct psc_sampler *sampler = reading->sampler;
    struct psc_event_sample record;
    struct psc_stack_sample stack;

    copy_from_ring(&sampler->event, position, &record, sizeof record);
    advance_to(sampler, (int64_t)record.time + clock_offset());
    struct psc_sample sample = {sampler->read_time, sampler->read_period + sampler->carried,
                                &stack};
    sampler->carried = 0;
    if (record.header.size != PSC_EVENT_SAMPLE_BYTES || record.abi != PERF_SAMPLE_REGS_ABI_64) {
        sampler->dropped += sample.weight;
        return;
    }
    copy_stack(&sampler->event, position, &record, &stack);
    reading->handler(&sample, reading->context);
}

/* The kernel pauses a busy event until its next tick. Longer only if the thread slept meanwhile. */
static void weigh_pause(struct psc_sampler *sampler, int64_t end)
{
    struct timespec tick;

    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    if (sampler->throttled_at)
        sampler->dropped += CLAMP(end - sampler->throttled_at, 0, tick.tv_nsec);
    sampler->throttled_at = 0;
}

/* Returns the record's size. */
static size_t read_record(const struct reading *reading, uint64_t position)
{
    struct psc_sampler *sampler = reading->sampler;
    struct {
        struct perf_event_header header;
        uint64_t time; /* if it is about throttling */
        uint64_t lost; /* if it is about a loss */
    } record;

    copy_from_ring(&sampler->event, position, &record, sizeof record);
    switch (record.header.type) {
    case PERF_RECORD_SAMPLE:
        hand_over_sample(reading, position);
        break;
    case PERF_RECORD_LOST:
        sampler->lost_in_ring += record.lost;
        weigh_lost(sampler, sampler->lost_in_ring, sampler->read_period);
        break;
    case PERF_RECORD_THROTTLE:
        sampler->throttled_at = record.time;
        break;
    case PERF_RECORD_UNTHROTTLE:
        weigh_pause(sampler, record.time);
        break;
    default:
        break;
    }
    return MAX(record.header.size, sizeof record.header);
}

void psc_sampler_read(struct psc_sampler *sampler, psc_sample_handler *handler, void *context)
{
    const struct reading reading = {sampler, handler, context};
    struct perf_event_mmap_page *control = sampler->event.control;
    int64_t now = psc_now_ns();
    uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = control->data_tail;
    bool may_be_full = head - tail + 2 * PSC_EVENT_SAMPLE_BYTES > sampler->event.ring_size;

    while (tail < head) {
        tail += read_record(&reading, tail);
        __atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
    }
    /* The ring tells of a loss only with the next sample, which may never come. */
    if (may_be_full)
        weigh_lost(sampler, psc_event_totals(&sampler->event).lost, sampler->period);
    if (sampler->dropped)
        advance_to(sampler, now);
    hand_over_dropped(&reading);
}

int64_t psc_sampler_patience(const struct psc_sampler *sampler)
{
    return (int64_t)(sampler->event.ring_size / PSC_EVENT_SAMPLE_BYTES) * sampler->period;
}
