#include "agents/tree/brood.h"

#include "agents/events.h"
#include "proto/join.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

struct psc_brood {
    char *agent_path;
    const struct psc_contact *contact;
    GArray *pids;
    struct event *wake;
    bool moves_self;
    cpu_set_t allowed, free, chosen;
};

static void signal_all(const struct psc_brood *brood, int number)
{
    for (guint i = 0; i < brood->pids->len; i++)
        kill(g_array_index(brood->pids, pid_t, i), number);
}

/* An agent wakes itself, but may be stopped before it has seen to that. */
static void wake_all(const struct psc_brood *brood)
{
    signal_all(brood, SIGCONT);
}
PSC_CALLBACK(on_wake, wake_all)

struct psc_brood *psc_brood_create(struct event_base *base, const char *agent_path,
                                   const struct psc_contact *contact)
{
    struct psc_brood *brood = g_new0(struct psc_brood, 1);

    brood->agent_path = g_strdup(agent_path);
    brood->contact = contact;
    brood->pids = g_array_new(false, false, sizeof(pid_t));
    brood->wake = event_new(base, -1, EV_PERSIST, on_wake, brood);
    sched_getaffinity(0, sizeof brood->allowed, &brood->allowed);
    brood->chosen = brood->free = brood->allowed;
    return brood;
}

void psc_brood_destroy(struct psc_brood *brood)
{
    if (!brood)
        return;
    wake_all(brood);
    event_free(brood->wake);
    g_free(brood->agent_path);
    g_array_unref(brood->pids);
    g_free(brood);
}

static void reap(struct psc_brood *brood)
{
    for (guint i = brood->pids->len; i-- > 0;)
        if (waitpid(g_array_index(brood->pids, pid_t, i), NULL, WNOHANG) != 0)
            g_array_remove_index_fast(brood->pids, i);
}

static bool start(struct psc_brood *brood, const char *const *arguments, int fd, GError **error)
{
    g_auto(GStrv) environment =
        psc_contact_export(brood->contact, g_environ_unsetenv(g_get_environ(), "LD_PRELOAD"));
    GPid pid;

    reap(brood);
    if (!g_spawn_async_with_pipes_and_fds(NULL, arguments, (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                                          NULL, NULL, -1, -1, -1, &fd, &(int){PSC_INHERITED_FD},
                                          fd >= 0, &pid, NULL, NULL, NULL, error))
        return false;
    sched_setaffinity(pid, sizeof brood->chosen, &brood->chosen);
    g_array_append_val(brood->pids, pid);
    psc_timer_ensure(brood->wake, PSC_SECOND);
    return true;
}

bool psc_brood_start_leaf(struct psc_brood *brood, int door, GError **error)
{
    return start(brood, (const char *[]){brood->agent_path, "leaf", NULL}, door, error);
}

bool psc_brood_start_relay(struct psc_brood *brood, uint64_t job, uint32_t agent, GError **error)
{
    g_autofree char *job_text = g_strdup_printf("%" PRIu64, job);
    g_autofree char *agent_text = g_strdup_printf("%" PRIu32, agent);

    return start(brood, (const char *[]){brood->agent_path, "relay", job_text, agent_text, NULL},
                 -1, error);
}

void psc_brood_move_along(struct psc_brood *brood)
{
    brood->moves_self = true;
}

void psc_brood_avoid(struct psc_brood *brood, pid_t rank)
{
    cpu_set_t taken;

    if (rank <= 0 || sched_getaffinity(rank, sizeof taken, &taken) < 0)
        return;
    CPU_AND(&taken, &taken, &brood->free);
    CPU_XOR(&brood->free, &brood->free, &taken);
    const cpu_set_t *best = CPU_COUNT(&brood->free) > 0 ? &brood->free : &brood->allowed;
    if (CPU_EQUAL(best, &brood->chosen))
        return;
    brood->chosen = *best;
    if (brood->moves_self)
        sched_setaffinity(0, sizeof *best, best);
    for (guint i = 0; i < brood->pids->len; i++)
        sched_setaffinity(g_array_index(brood->pids, pid_t, i), sizeof *best, best);
}

void psc_brood_kill(struct psc_brood *brood)
{
    reap(brood);
    signal_all(brood, SIGKILL);
    for (guint i = 0; i < brood->pids->len; i++)
        waitpid(g_array_index(brood->pids, pid_t, i), NULL, 0);
    g_array_set_size(brood->pids, 0);
}
