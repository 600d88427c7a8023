/* Plays every peer of a real root, relay or leaf, over real sockets. The input is a script: which
 * frames or other bytes go down which line, which lines close, and which timers run out. */
#include "agents/agent.h"
#include "agents/events.h"
#include "agents/leaf/segment.h"
#include "agents/tree/arena.h"
#include "proto/channel.h"
#include "proto/join.h"
#include "tests/fuzz/message.h"
#include "tests/fuzz/sampler.h"
#include "tests/fuzz/stage.h"

#include <sys/socket.h>

enum {
    JOB = 0,
    MAX_STEPS = 64,
};

static struct play {
    struct input input;
    struct event_base *base;
    struct event *step;
    int steps, opening_steps;
    bool has_parent, is_leaf;
    char *listener; /* its name */
    GArray *lines;  /* our ends, the newest last */
    int dialled;    /* the line that the agent opened last */
} play;

int __real_psc_local_listen(const char *name, int type);
int __real_psc_local_connect(const char *name, int type);

int __wrap_psc_local_listen(const char *name, int type)
{
    if (type == SOCK_STREAM)
        play.listener = g_strdup(name);
    return __real_psc_local_listen(name, type);
}

/* Whatever name the agent was given, it reaches us and nobody else. */
int __wrap_psc_local_connect(const char *name, int type)
{
    int ends[2];

    (void)name;
    g_assert(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) == 0);
    g_array_append_val(play.lines, ends[0]);
    play.dialled = ends[0];
    return ends[1];
}

static int open_line(void)
{
    int line = __real_psc_local_connect(play.listener, SOCK_STREAM);

    g_assert(line >= 0);
    g_array_append_val(play.lines, line);
    return line;
}

static int some_line(void)
{
    guint age = input_choice(&play.input, 4);

    return age < play.lines->len ? g_array_index(play.lines, int, play.lines->len - 1 - age)
                                 : open_line();
}

static void send_frame(int line, const Psc__Frame *frame, bool damaged)
{
    uint32_t length = (uint32_t)psc__frame__get_packed_size(frame);
    size_t size = sizeof length + length;
    g_autofree uint8_t *bytes = g_malloc(size);

    memcpy(bytes, &(uint32_t){GUINT32_TO_BE(length)}, sizeof length);
    psc__frame__pack(frame, bytes + sizeof length);
    for (unsigned left = damaged ? 1 + input_choice(&play.input, 4) : 0; left > 0; left--) {
        size_t place = input_choice(&play.input, 256) * size / 256;
        bytes[place] = (uint8_t)input_choice(&play.input, 256);
    }
    send(line, bytes, size, MSG_DONTWAIT);
}

/* As a child would begin. */
static void greet(GPtrArray *arena)
{
    bool calls = !play.has_parent && (play.steps == 0 || input_choice(&play.input, 2));
    Psc__Frame *frame = make_up_frame(
        &play.input, calls ? PSC__FRAME__CONTENT_CALL : PSC__FRAME__CONTENT_ATTACH, arena);

    if (calls) {
        frame->call->version = PSC_PROTOCOL_VERSION;
        frame->call->job = JOB;
        frame->call->job_size += 4;
        frame->call->agent *= play.steps > 0;
        frame->call->problem = NULL;
    } else {
        frame->attach->job = JOB;
        frame->attach->n_failed_parents *= input_choice(&play.input, 4) == 3;
    }
    int line = open_line();
    send_frame(line, frame, false);
    if (!calls)
        send_frame(line, make_up_frame(&play.input, PSC__FRAME__CONTENT_STATUS, arena), false);
}

/* As the root and then the parent would answer. */
static void welcome(bool placed, GPtrArray *arena)
{
    Psc__Frame *frame = make_up_frame(
        &play.input, placed ? PSC__FRAME__CONTENT_PING : PSC__FRAME__CONTENT_PLACEMENT, arena);

    if (placed) {
        frame->ping->has_root_time = true;
    } else {
        frame->placement->agent |= 1;
        frame->placement->parent_endpoint = psc_arena_message(arena, &psc__endpoint__descriptor);
    }
    send_frame(play.dialled, frame, false);
}

static int collect_timer(const struct event_base *base, const struct event *event, void *timers)
{
    (void)base;
    if (event != play.step && event_pending(event, EV_TIMEOUT, NULL))
        g_ptr_array_add(timers, (gpointer)event);
    return 0;
}

/* Lets those timers run out whose bits are set. */
static void skip_time(unsigned chosen)
{
    g_autoptr(GPtrArray) timers = g_ptr_array_new();

    event_base_foreach_event(play.base, collect_timer, timers);
    for (guint i = 0; i < timers->len; i++)
        if (chosen >> i % 8 & 1)
            event_active(timers->pdata[i], EV_TIMEOUT, 0);
}

static void improvise(GPtrArray *arena)
{
    unsigned action = input_choice(&play.input, 16);
    int line = action == 0 ? open_line() : action == 1 ? play.dialled : some_line();

    if (action < 10) {
        Psc__Frame__ContentCase kind = action > 6 ? PSC__FRAME__CONTENT_STATUS : 0;
        send_frame(line, make_up_frame(&play.input, kind, arena), action == 6);
    } else if (action == 10 && play.is_leaf) {
        send_frame(open_line(), make_up_frame(&play.input, PSC__FRAME__CONTENT_MARKS, arena),
                   false);
    } else if (action < 12) {
        greet(arena);
    } else if (action == 12) {
        g_autoptr(GBytes) bytes = input_bytes(&play.input);
        send(line, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), MSG_DONTWAIT);
    } else if (action == 13) {
        shutdown(line, SHUT_RDWR);
    } else if (action == 14) {
        welcome(input_choice(&play.input, 2), arena);
    } else {
        skip_time(input_choice(&play.input, 256));
    }
}

static void take_step(void *unused)
{
    g_autoptr(GPtrArray) arena = psc_arena_create();

    (void)unused;
    /* An agent with a parent has to dial first. */
    if (play.has_parent && play.steps < 4) {
        if (play.steps % 2)
            welcome(play.steps == 3, arena);
    } else if (play.steps < play.opening_steps) {
        greet(arena);
    } else if (play.input.next < play.input.end && play.steps < MAX_STEPS) {
        improvise(arena);
    } else {
        event_base_loopbreak(play.base);
    }
    play.steps++;
    psc_timer_set(play.step, 0);
}
PSC_CALLBACK(on_step, take_step)

static void lose_patience(void *unused)
{
    (void)unused;
    skip_time(G_MAXUINT);
    psc_timer_set(play.step, 0);
}
PSC_CALLBACK(on_impatience, lose_patience)

static void play_against_root(void)
{
    struct psc_root *root = stage_root(play.base, &play.input);

    play.opening_steps = 3;
    event_base_dispatch(play.base);
    if (input_choice(&play.input, 2) || play.steps % 2) {
        event_del(play.step);
        evtimer_assign(play.step, play.base, on_impatience, NULL);
        psc_timer_set(play.step, 0);
        psc_root_finish(root);
    }
    stage_report(root);
    psc_root_destroy(root);
}

static void play_against_leaf(const struct psc_agent *agent)
{
    int door[2];

    sampler_set_script(input_bytes(&play.input));
    g_assert(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, door) == 0);
    struct psc_segment *segment = stage_rank(door[0], 0, 4, input_choice(&play.input, 2));
    /* What it hears has to meet a message and a collective call of its own. */
    segment->slot_count = segment->slots[0].ready = 1;
    segment->age_ns = PSC_SECOND;
    for (uint32_t i = 0; i < 4; i++)
        segment->ring.records[segment->ring.head++] =
            (struct psc_record){.id = 1 + i / 2,
                                .enter = segment->joined,
                                .exit = i % 2 ? segment->joined + PSC_MS : 4,
                                .peer = 1,
                                .partner = i / 2 ? PSC_PARTNER_ALL : PSC_PARTNER_SENDER,
                                .flags = i % 2 ? PSC_RECORD_WAIT | PSC_RECORD_LONG : 0};
    psc_run_leaf(agent, door[1], NULL);
    psc_segment_unmap(segment);
    close(door[0]);
}

static void play_against_agent(bool is_leaf)
{
    g_autoptr(psc_contact) contact = psc_contact_create((struct psc_wishes){0}, 0, false);
    struct psc_agent agent = {play.base, contact,
                              psc_brood_create(play.base, "/nonexistent", contact)};

    play.has_parent = true;
    play.is_leaf = is_leaf;
    play.opening_steps = is_leaf ? 0 : 5;
    if (is_leaf)
        play_against_leaf(&agent);
    else
        psc_run_relay(&agent, JOB, 1, NULL);
    psc_brood_destroy(agent.brood);
}

/* libevent frees a stream from its loop. */
static void clear_play(void)
{
    event_free(play.step);
    event_base_loop(play.base, EVLOOP_NONBLOCK);
    event_base_free(play.base);
    for (guint i = 0; i < play.lines->len; i++)
        close(g_array_index(play.lines, int, i));
    g_array_unref(play.lines);
    g_free(play.listener);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    play = (struct play){.input = {data, data + size},
                         .base = event_base_new(),
                         .lines = g_array_new(false, false, sizeof(int)),
                         .dialled = -1};
    play.step = evtimer_new(play.base, on_step, NULL);
    psc_timer_set(play.step, 0);

    unsigned role = input_choice(&play.input, 4);
    if (role < 2)
        play_against_root();
    else
        play_against_agent(role == 3);
    clear_play();
    return 0;
}
