/* Two ranks fill their segments and scribble over them, while a real leaf reads them and reports to
 * a real root. The input is a script of what they write. */
#include "agents/leaf/segment.h"
#include "agents/agent.h"
#include "agents/events.h"
#include "proto/join.h"
#include "tests/fuzz/sampler.h"
#include "tests/fuzz/stage.h"

#include <sys/socket.h>

enum {
    RANKS = 2,
    SLOTS = 4, /* and as many constructs and contexts */
    THREADS = 3,
    WRITES_PER_ACT = 48,
};
/* The leaf's first experiment is over by then. */
static const int64_t interval = 30 * PSC_MS;

struct play {
    struct input input;
    struct psc_segment *segments[RANKS];
};

/* Up to a quarter of a second before the rank joined or, to meet its samples, just after. */
static uint64_t some_time(struct input *input, const struct psc_segment *segment)
{
    return segment->joined + 8 * PSC_MS - input_choice(input, 256) * PSC_MS;
}

static uint64_t some_ticks(struct input *input)
{
    return input_choice(input, 256) * PSC_MS;
}

static struct psc_record *next_record(struct psc_ring *ring)
{
    return &ring->records[ring->head++ % PSC_RING_RECORDS];
}

static void add_record(struct input *input, struct psc_segment *segment)
{
    struct psc_record *record = next_record(&segment->ring);

    record->id = 1 + input_choice(input, 4);
    record->enter = some_time(input, segment);
    record->flags = (uint8_t)input_choice(input, 256);
    record->exit = record->flags & PSC_RECORD_WAIT ? segment->joined : input_number(input);
    record->peer = input_choice(input, RANKS);
    record->slot = (uint16_t)input_choice(input, SLOTS);
    record->partner = (uint8_t)input_choice(input, PSC_PARTNERS);
}

/* A message that the rank waits for, and the other one sends late. */
static void add_late_message(struct play *play, uint32_t rank)
{
    struct psc_segment *segment = play->segments[rank];
    struct psc_record record = {.id = 5 + segment->ring.head, .partner = PSC_PARTNER_SENDER};

    record.slot = (uint16_t)input_choice(&play->input, SLOTS);
    record.enter = record.exit = segment->joined + input_choice(&play->input, 32) * PSC_MS;
    record.peer = rank;
    *next_record(&play->segments[!rank]->ring) = record;
    record.enter -= some_ticks(&play->input) / 8;
    record.peer = !rank;
    record.flags = PSC_RECORD_WAIT | PSC_RECORD_LONG;
    *next_record(&segment->ring) = record;
}

static void add_stretch(struct input *input, struct psc_segment *segment)
{
    struct psc_record *record = next_record(&segment->stretches);

    record->id = some_time(input, segment);
    record->enter = record->exit = record->id + some_ticks(input);
    record->peer = input_choice(input, THREADS);
    record->slot = (uint16_t)input_choice(input, SLOTS);
}

static void fill_slot(struct input *input, struct psc_segment *segment, unsigned index)
{
    struct psc_slot *slot = &segment->slots[index];
    g_autofree char *call = input_text(input);

    g_strlcpy(slot->call, call, sizeof slot->call);
    slot->family = (uint8_t)input_choice(input, PSC_FAMILY_IO + 1);
    slot->count = slot->messages = input_number(input);
    slot->bytes = slot->message_bytes = input_number(input);
    slot->ticks = slot->stratum_ticks[PSC_LONG] = some_ticks(input);
    slot->entered = input_choice(input, 2);
    slot->caller = make_up_address(input);
    slot->first = some_time(input, segment);
    slot->last = segment->joined;
    slot->context = (uint8_t)input_choice(input, SLOTS);
    slot->ready = true;
}

static void fill_construct(struct input *input, struct psc_segment *segment, unsigned index)
{
    struct psc_construct *construct = &segment->constructs[index];
    struct psc_thread_share *share = &segment->shares[input_choice(input, THREADS)];

    construct->cost =
        (uint8_t)(PSC_METRIC_OMP_OVERHEAD +
                  input_choice(input, PSC_METRIC_EXECUTIONS - PSC_METRIC_OMP_OVERHEAD));
    construct->code = make_up_address(input);
    construct->code |= (uint64_t)input_choice(input, 256) * PSC_CODE_ENTRY;
    construct->count = construct->pieces = input_choice(input, 32);
    construct->lost = some_ticks(input);
    construct->work = construct->excess = construct->piece_ticks = some_ticks(input);
    construct->first = some_time(input, segment);
    construct->last = segment->joined;
    construct->threads = (uint16_t)input_choice(input, THREADS + 1);
    construct->shares = input_choice(input, 2);
    construct->context = (uint8_t)input_choice(input, SLOTS);
    construct->ready = true;
    share->lost = share->delay = some_ticks(input);
    segment->construct_count = SLOTS;
    segment->serial.threads = THREADS;
    segment->serial.since = some_time(input, segment);
}

static void fill_context(struct input *input, struct psc_segment *segment, unsigned index)
{
    struct psc_context *context = &segment->contexts[index];
    g_autofree char *name = input_text(input);

    g_strlcpy(context->name, name, sizeof context->name);
    context->count = input_number(input);
    context->ticks = some_ticks(input);
    context->parent = (uint8_t)input_choice(input, SLOTS);
    context->is_phase = (uint8_t)input_choice(input, 2);
    context->is_early = input_choice(input, 4) == 3;
    segment->context_count = SLOTS;
}

static void add_stack(struct input *input, struct psc_segment *segment)
{
    struct psc_stack_buffer *buffer = &segment->stacks[input_choice(input, PSC_STACK_BUFFERS)];

    buffer->slot = input_choice(input, SLOTS);
    buffer->ticks = input_number(input);
    make_up_stack(input, &buffer->sample);
    buffer->state = PSC_STACK_FULL;
}

#define REGION(member)                                                                             \
    {                                                                                              \
        offsetof(struct psc_segment, member), sizeof segment->member                               \
    }

/* All but the modules' paths and the threads' ids: no input chooses a file or a process. */
static void scribble(struct input *input, struct psc_segment *segment)
{
    static const struct {
        size_t offset, size;
    } regions[] = {
        {0, offsetof(struct psc_segment, rosters)},
        REGION(rosters[0]),
        REGION(watches[0].completed_calls),
        REGION(watches[0].mpi_ticks),
        REGION(watches[0].number),
        REGION(watches[0].awaited_count),
        REGION(watches[0].awaited),
        REGION(watches[1].number),
        REGION(stretches.head),
        REGION(stretches.records[0]),
        REGION(constructs[0]),
        REGION(constructs[1]),
        REGION(constructs[PSC_MAX_CONSTRUCTS - 1]),
        REGION(shares[0]),
        REGION(contexts[1]),
        REGION(serial),
        REGION(ring.head),
        REGION(ring.dropped),
        REGION(ring.tail),
        REGION(ring.records[0]),
        REGION(ring.records[1]),
        REGION(slots[0]),
        REGION(slots[1]),
        REGION(slots[PSC_MAX_SLOTS - 1]),
        {offsetof(struct psc_segment, modules), offsetof(struct psc_module, path)},
        REGION(histograms[0]),
        {offsetof(struct psc_segment, stacks), offsetof(struct psc_stack_buffer, sample.bytes)},
    };
    unsigned region = input_choice(input, G_N_ELEMENTS(regions));
    size_t wanted = (size_t)1 << input_choice(input, 4);
    size_t width = MIN(wanted, regions[region].size);
    size_t place = input_choice(input, MIN(regions[region].size / width, 256)) * width;
    uint64_t value = input_number(input);

    memcpy((char *)segment + regions[region].offset + place, &value, width);
}

static void act(struct play *play)
{
    static void (*const fill[])(struct input *, struct psc_segment *,
                                unsigned) = {fill_slot, fill_construct, fill_context};
    struct input *input = &play->input;

    for (int i = 0; i < WRITES_PER_ACT && input->next < input->end; i++) {
        uint32_t rank = input_choice(input, RANKS);
        struct psc_segment *segment = play->segments[rank];
        unsigned action = input_choice(input, 16);
        if (action < 4)
            scribble(input, segment);
        else if (action < 7)
            add_record(input, segment);
        else if (action < 9)
            add_late_message(play, rank);
        else if (action < 14)
            fill[(action - 9) % G_N_ELEMENTS(fill)](input, segment, input_choice(input, SLOTS));
        else if (action == 14)
            add_stretch(input, segment);
        else
            add_stack(input, segment);
    }
}

static void last_act(struct play *play)
{
    act(play);
    for (int rank = 0; rank < RANKS; rank++)
        if (!play->segments[rank]->finalized)
            play->segments[rank]->finalized = psc_ticks(false);
}
PSC_CALLBACK(on_last_act, last_act)

/* tests/fuzz/run puts a small program with debug information at the path of the module. */
static void set_scene(struct input *input, struct psc_segment *segment)
{
    segment->age_ns = PSC_SECOND;
    segment->slot_count = SLOTS;
    segment->module_count = 1;
    segment->watch_count = 2;
    segment->rosters[0] = (struct psc_roster){.comm = 1, .size = RANKS, .stride = 1};
    segment->watches[0].awaited_count = segment->watches[1].number = 1;
    segment->watches[0].awaited[0] = (struct psc_awaited){1, -1};
    segment->modules[0] = (struct psc_module){.end = 1 << 20, .path = "module"};
    segment->slots[0].histogram = 1;
    fill_slot(input, segment, 0);
}

static struct psc_contact *contact_of(const struct psc_root *root)
{
    g_auto(GStrv) environment = psc_root_environment(root, NULL);

    g_setenv(PSC_RUN_VARIABLE, g_environ_getenv(environment, PSC_RUN_VARIABLE), true);
    g_unsetenv(PSC_KEY_VARIABLE);
    return psc_contact_from_environment(NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct play play = {.input = {data, data + size}};
    struct event_base *base = event_base_new();
    struct psc_root *root = stage_root(base, &play.input);
    g_autoptr(psc_contact) contact = contact_of(root);
    struct psc_agent agent = {base, contact, psc_brood_create(base, "/nonexistent", contact)};
    struct event *later = evtimer_new(base, on_last_act, &play);
    enum fate fate = input_choice(&play.input, FATES);
    int door[2];

    g_assert(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, door) == 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        play.segments[rank] = stage_rank(door[0], rank, RANKS, fate);
        set_scene(&play.input, play.segments[rank]);
    }
    psc_timer_set(later, input_choice(&play.input, 8) == 7 ? interval : 0);
    act(&play);
    psc_run_leaf(&agent, door[1], NULL);
    psc_brood_destroy(agent.brood);
    event_free(later);
    event_base_loop(base, EVLOOP_NONBLOCK);
    stage_report(root);

    psc_root_destroy(root);
    event_base_loop(base, EVLOOP_NONBLOCK);
    event_base_free(base);
    for (int rank = 0; rank < RANKS; rank++)
        psc_segment_unmap(play.segments[rank]);
    close(door[0]);
    return 0;
}
