/* Two ranks fill their segments and scribble over them, while a real leaf reads them and reports to
 * a real root. The input is a script of what they write. */
#include "agents/leaf/segment.h"
#include "agents/agent.h"
#include "agents/events.h"
#include "proto/join.h"
#include "tests/fuzz/stage.h"

#include <sys/socket.h>

enum {
    RANKS = 2,
    SLOTS = 4,
    WRITES_PER_ACT = 48,
};
/* The leaf's first experiment is over by then. */
static const int64_t interval = 30 * PSC_MS;

struct play {
    struct input input;
    struct psc_segment *segments[RANKS];
};

static void add_record(struct input *input, struct psc_segment *segment)
{
    struct psc_record *record = &segment->ring.records[segment->ring.head++ % PSC_RING_RECORDS];

    record->id = 1 + input_choice(input, 4);
    record->enter = segment->joined - input_choice(input, 256) * PSC_MS;
    record->flags = (uint8_t)input_choice(input, 256);
    record->exit = record->flags & PSC_RECORD_WAIT ? segment->joined : input_number(input);
    record->peer = input_choice(input, RANKS);
    record->slot = (uint16_t)input_choice(input, SLOTS);
    record->partner = (uint8_t)input_choice(input, PSC_PARTNERS);
}

static void fill_slot(struct input *input, struct psc_slot *slot)
{
    g_autofree char *call = input_text(input);

    g_strlcpy(slot->call, call, sizeof slot->call);
    slot->family = (uint8_t)input_choice(input, PSC_FAMILY_IO + 1);
    slot->count = slot->messages = input_number(input);
    slot->bytes = slot->message_bytes = input_number(input);
    slot->ticks = slot->stratum_ticks[PSC_LONG] = input_choice(input, 256) * PSC_MS;
    slot->entered = input_choice(input, 2);
    slot->caller = input_number(input);
    slot->ready = true;
}

static void add_stack(struct input *input, struct psc_segment *segment)
{
    struct psc_stack_buffer *buffer = &segment->stacks[input_choice(input, PSC_STACK_BUFFERS)];
    uint64_t *words = (uint64_t *)buffer->sample.bytes;

    buffer->slot = input_choice(input, SLOTS);
    buffer->ticks = input_number(input);
    buffer->sample.pc = input_number(input);
    buffer->sample.size = 256;
    for (unsigned left = input_choice(input, 8); left > 0; left--)
        words[input_choice(input, 32)] = input_number(input);
    buffer->state = PSC_STACK_FULL;
}

#define REGION(member)                                                                             \
    {                                                                                              \
        offsetof(struct psc_segment, member), sizeof segment->member                               \
    }

/* All but the modules' paths: no input chooses a file. */
static void scribble(struct input *input, struct psc_segment *segment)
{
    static const struct {
        size_t offset, size;
    } regions[] = {
        {0, offsetof(struct psc_segment, rosters)},
        REGION(rosters[0]),
        REGION(watches[0]),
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
    size_t width = (size_t)1 << input_choice(input, 4);
    size_t place = input_choice(input, MIN(regions[region].size / width, 256)) * width;
    uint64_t value = input_number(input);

    memcpy((char *)segment + regions[region].offset + place, &value, width);
}

static void act(struct play *play)
{
    struct input *input = &play->input;

    for (int i = 0; i < WRITES_PER_ACT && input->next < input->end; i++) {
        struct psc_segment *segment = play->segments[input_choice(input, RANKS)];
        unsigned action = input_choice(input, 8);
        if (action < 3)
            scribble(input, segment);
        else if (action < 6)
            add_record(input, segment);
        else if (action == 6)
            fill_slot(input, &segment->slots[input_choice(input, SLOTS)]);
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
    segment->watch_count = segment->module_count = 1;
    segment->rosters[0] = (struct psc_roster){.comm = 1, .size = RANKS, .stride = 1};
    segment->watches[0] = (struct psc_watch){.awaited_count = 1, .awaited = {{1, -1}}};
    segment->modules[0] = (struct psc_module){.end = 1 << 20, .path = "module"};
    segment->slots[0].histogram = 1;
    fill_slot(input, &segment->slots[0]);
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
    bool killed = input_choice(&play.input, 2);
    int door[2];

    g_assert(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, door) == 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        play.segments[rank] = stage_rank(door[0], rank, RANKS, killed);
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
