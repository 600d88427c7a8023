#include "agents/tree/door.h"

#include "agents/events.h"
#include "agents/net/acceptor.h"
#include "common/rankset.h"
#include "proto/join.h"
#include "proto/local.h"

#include <errno.h>
#include <fcntl.h>

static const int64_t time_to_speak = 30 * PSC_SECOND;

struct psc_door {
    struct event_base *base;
    struct psc_acceptor *acceptor;
    struct psc_brood *brood;
    int max_cluster;
    GHashTable *callers; /* struct event, for connections that have not spoken */
    GPtrArray *leaves;
    GArray *jobs; /* struct psc_door_job */
    psc_problem_handler *handler;
    void *context;
};

struct leaf {
    struct psc_door *door;
    uint64_t job;
    struct psc_rankset *ranks;
    struct event *closed, *writable;
    GQueue parcels;
};

/* A rank's packet with its segment or, if it is leaving, its connection. */
struct parcel {
    struct psc_join join;
    int fd;
};

static void destroy_parcel(gpointer pointer)
{
    struct parcel *parcel = pointer;

    close(parcel->fd);
    g_free(parcel);
}

static void destroy_leaf(gpointer pointer)
{
    struct leaf *leaf = pointer;

    event_free(leaf->writable);
    psc_event_close(leaf->closed);
    g_queue_clear_full(&leaf->parcels, destroy_parcel);
    psc_rankset_destroy(leaf->ranks);
    g_free(leaf);
}

static void forget_leaf(struct leaf *leaf)
{
    g_ptr_array_remove(leaf->door->leaves, leaf);
}
PSC_CALLBACK(on_leaf_closed, forget_leaf)

static void deliver(struct leaf *leaf)
{
    while (leaf->parcels.head) {
        const struct parcel *parcel = leaf->parcels.head->data;
        if (!psc_join_send(event_get_fd(leaf->writable), &parcel->join, parcel->fd) &&
            errno == EAGAIN) {
            event_add(leaf->writable, NULL);
            return;
        }
        destroy_parcel(g_queue_pop_head(&leaf->parcels));
    }
}
PSC_CALLBACK(on_leaf_writable, deliver)

static struct leaf *start_leaf(struct psc_door *door, uint64_t job)
{
    g_autoptr(GError) error = NULL;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0)
        return NULL;
    bool started = psc_brood_start_leaf(door->brood, ends[1], &error);
    close(ends[1]);
    if (!started) {
        g_autofree char *problem = g_strdup_printf("its agent did not start (%s)", error->message);
        door->handler(problem, door->context);
        close(ends[0]);
        return NULL;
    }
    struct leaf *leaf = g_new0(struct leaf, 1);
    leaf->door = door;
    leaf->job = job;
    leaf->ranks = psc_rankset_create();
    leaf->closed = event_new(door->base, ends[0], EV_READ, on_leaf_closed, leaf);
    leaf->writable = event_new(door->base, ends[0], EV_WRITE, on_leaf_writable, leaf);
    event_add(leaf->closed, NULL);
    g_ptr_array_add(door->leaves, leaf);
    return leaf;
}

static void note_job(struct psc_door *door, const struct psc_join *join)
{
    for (guint i = door->jobs->len; i-- > 0;)
        if (g_array_index(door->jobs, struct psc_door_job, i).key == join->job)
            return;
    g_array_append_vals(door->jobs, &(struct psc_door_job){join->job, join->size}, 1);
}

static struct leaf *leaf_for(struct psc_door *door, const struct psc_join *join)
{
    for (guint i = 0; i < door->leaves->len; i++) {
        struct leaf *leaf = door->leaves->pdata[i];
        bool fits = join->leaving
                        ? psc_rankset_has(leaf->ranks, (int)join->rank)
                        : !door->max_cluster || psc_rankset_count(leaf->ranks) < door->max_cluster;
        if (leaf->job == join->job && fits)
            return leaf;
    }
    return join->leaving ? NULL : start_leaf(door, join->job);
}

/* Owns `fd`. */
static void pass_on(struct psc_door *door, const struct psc_join *join, int fd)
{
    bool is_rank = fd >= 0 && join->rank < join->size && join->size <= PSC_MAX_RANKS;

    if (is_rank && !join->leaving) {
        note_job(door, join);
        psc_brood_avoid(door->brood, join->pid);
    }
    struct leaf *leaf = is_rank ? leaf_for(door, join) : NULL;
    if (!leaf) {
        if (*join->problem)
            door->handler(join->problem, door->context);
        if (fd >= 0)
            close(fd);
        return;
    }
    psc_rankset_add(leaf->ranks, (int)join->rank);
    g_queue_push_tail(&leaf->parcels,
                      g_memdup2(&(struct parcel){*join, fd}, sizeof(struct parcel)));
    deliver(leaf);
}

/* False if the caller has not spoken yet. Never closes the connection. */
static bool hear(struct psc_door *door, int connection)
{
    struct psc_join join;
    int segment;
    int received = psc_join_receive(connection, &join, &segment);

    if (received <= 0)
        return received < 0;
    join.pid = psc_local_peer(connection);
    if (join.leaving && segment >= 0)
        close(segment);
    pass_on(door, &join, join.leaving ? fcntl(connection, F_DUPFD_CLOEXEC, 0) : segment);
    return true;
}

static void on_caller(evutil_socket_t fd, short events, void *context)
{
    struct psc_door *door = context;

    if (events & EV_READ)
        hear(door, fd);
    g_hash_table_remove(door->callers, GINT_TO_POINTER(fd));
}

static void on_connection(int fd, void *context)
{
    struct psc_door *door = context;

    if (psc_local_peer(fd) < 0 || hear(door, fd)) {
        close(fd);
        return;
    }
    struct event *caller = event_new(door->base, fd, EV_READ, on_caller, door);
    psc_timer_set(caller, time_to_speak);
    g_hash_table_insert(door->callers, GINT_TO_POINTER(fd), caller);
}

struct psc_door *psc_door_create(struct event_base *base, int listener, struct psc_brood *brood,
                                 int max_cluster, psc_problem_handler *handler, void *context)
{
    struct psc_door *door = g_new(struct psc_door, 1);

    *door = (struct psc_door){
        .base = base,
        .acceptor = psc_acceptor_create(base, listener, on_connection, door),
        .brood = brood,
        .max_cluster = max_cluster,
        .callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)psc_event_close),
        .leaves = g_ptr_array_new_with_free_func(destroy_leaf),
        .jobs = g_array_new(false, false, sizeof(struct psc_door_job)),
        .handler = handler,
        .context = context};
    return door;
}

void psc_door_destroy(struct psc_door *door)
{
    if (!door)
        return;
    psc_acceptor_destroy(door->acceptor);
    g_hash_table_unref(door->callers);
    g_ptr_array_unref(door->leaves);
    g_array_unref(door->jobs);
    g_free(door);
}

const GArray *psc_door_jobs(const struct psc_door *door)
{
    return door->jobs;
}

bool psc_door_is_busy(struct psc_door *door)
{
    psc_acceptor_drain(door->acceptor);
    return door->leaves->len > 0;
}

bool psc_door_is_expecting(const struct psc_door *door)
{
    return g_hash_table_size(door->callers) > 0;
}
