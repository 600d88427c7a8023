#include "frontend/registry.h"

#include "agents/events.h"

/* A relay that has not called by then is left out of the tree. */
static const int64_t time_to_start = 3 * PSC_SECOND;

struct psc_registry {
    const struct psc_agent *root;
    Psc__Settings *settings;
    uint64_t job;
    struct psc_plan *plan;
    GPtrArray *endpoints; /* by agent; NULL until it has called */
    GHashTable *leaves;   /* their numbers, by the names of their endpoints */
    GHashTable *hosts;
    GHashTable *callers;
};

/* An agent on the line. It hangs up once it knows its parent. */
struct caller {
    struct psc_registry *registry;
    struct psc_channel *channel;
    uint32_t agent;
    bool placed;
    struct event *impatience;
};

static void destroy_caller(gpointer pointer)
{
    struct caller *caller = pointer;

    psc_channel_destroy(caller->channel);
    event_free(caller->impatience);
    g_free(caller);
}

struct psc_registry *psc_registry_create(const struct psc_agent *root, Psc__Settings *settings,
                                         const Psc__Call *first, uint32_t max_fan)
{
    struct psc_registry *registry = g_new(struct psc_registry, 1);

    *registry = (struct psc_registry){
        .root = root,
        .settings = settings,
        .job = first->job,
        .plan = psc_plan_create(MIN(first->expected_leaves, first->job_size), max_fan),
        .endpoints = g_ptr_array_new_with_free_func((GDestroyNotify)psc_endpoint_destroy),
        .leaves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .callers = g_hash_table_new_full(NULL, NULL, destroy_caller, NULL)};
    g_ptr_array_add(registry->endpoints, psc_endpoint_copy(root->contact->root));
    return registry;
}

void psc_registry_destroy(struct psc_registry *registry)
{
    if (!registry)
        return;
    g_hash_table_unref(registry->callers);
    g_hash_table_unref(registry->leaves);
    g_hash_table_unref(registry->hosts);
    g_ptr_array_unref(registry->endpoints);
    psc_plan_destroy(registry->plan);
    g_free(registry);
}

static Psc__Placement placement_for(const struct caller *caller)
{
    Psc__Placement placement = PSC__PLACEMENT__INIT;

    placement.agent =
        psc_plan_has_failed(caller->registry->plan, caller->agent) ? 0 : caller->agent;
    placement.settings = caller->registry->settings;
    return placement;
}

/* Does nothing while the parent has not called. */
static void place(struct caller *caller)
{
    g_autoptr(GArray) passed = g_array_new(false, false, sizeof(uint32_t));
    Psc__Placement placement = placement_for(caller);

    placement.parent = psc_plan_parent(caller->registry->plan, caller->agent, passed);
    placement.parent_endpoint = caller->registry->endpoints->pdata[placement.parent];
    placement.failed_parents = (void *)passed->data;
    placement.n_failed_parents = passed->len;
    if (placement.agent && !placement.parent_endpoint) {
        psc_timer_ensure(caller->impatience, time_to_start);
        return;
    }
    event_del(caller->impatience);
    caller->placed = true;
    psc_channel_send(caller->channel, PSC_FRAME(PLACEMENT, placement, &placement));
}

static void place_all(struct psc_registry *registry)
{
    GHashTableIter iterator;
    gpointer caller;

    g_hash_table_iter_init(&iterator, registry->callers);
    while (g_hash_table_iter_next(&iterator, &caller, NULL))
        if (!((struct caller *)caller)->placed)
            place(caller);
}

static void give_up_on_parent(struct caller *caller)
{
    g_autoptr(GArray) passed = g_array_new(false, false, sizeof(uint32_t));
    struct psc_plan *plan = caller->registry->plan;

    psc_plan_fail(plan, psc_plan_parent(plan, caller->agent, passed));
    place_all(caller->registry);
}
PSC_CALLBACK(on_impatience, give_up_on_parent)

/* The frontend starts the relays of its own host, and a leaf those of its. */
static void start_relays(const struct caller *caller, uint32_t first)
{
    const struct psc_registry *registry = caller->registry;
    g_autofree uint32_t *relays = g_new(uint32_t, caller->agent - first);
    Psc__Placement placement = placement_for(caller);

    for (uint32_t relay = first; relay < caller->agent; relay++) {
        if (!psc_channel_is_local(caller->channel))
            relays[placement.n_relays_to_start++] = relay;
        else if (!psc_brood_start_relay(registry->root->brood, registry->job, relay, NULL))
            psc_plan_fail(registry->plan, relay);
    }
    placement.relays_to_start = relays;
    psc_channel_send(caller->channel, PSC_FRAME(PLACEMENT, placement, &placement));
}

static void on_closed(struct psc_channel *channel, void *context)
{
    const struct caller *caller = context;

    (void)channel;
    g_hash_table_remove(caller->registry->callers, caller);
}

static void on_frame(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    (void)frame;
    on_closed(channel, context);
}

bool psc_registry_answer(struct psc_registry *registry, struct psc_channel *channel,
                         const Psc__Call *call)
{
    static const struct psc_channel_handlers handlers = {on_frame, on_closed};
    uint32_t known = psc_plan_agents(registry->plan);
    /* A leaf that did not get our answer calls as a new one again. */
    uint32_t agent =
        call->agent ? call->agent
                    : GPOINTER_TO_UINT(g_hash_table_lookup(registry->leaves, call->endpoint->name));

    if (agent > known)
        return false;
    struct caller *caller = g_new(struct caller, 1);
    *caller =
        (struct caller){.registry = registry,
                        .channel = channel,
                        .agent = agent ? agent : psc_plan_add_leaf(registry->plan),
                        .impatience = evtimer_new(registry->root->base, on_impatience, caller)};
    g_hash_table_add(registry->callers, caller);
    psc_channel_handle(channel, &handlers, caller);
    g_hash_table_add(registry->hosts, g_strdup(call->host));
    g_ptr_array_set_size(registry->endpoints, (gint)psc_plan_agents(registry->plan) + 1);
    if (!registry->endpoints->pdata[caller->agent])
        registry->endpoints->pdata[caller->agent] = psc_endpoint_copy(call->endpoint);
    psc_plan_fail(registry->plan, call->failed_parent);
    if (agent) {
        place_all(registry);
    } else {
        g_hash_table_insert(registry->leaves, g_strdup(call->endpoint->name),
                            GUINT_TO_POINTER(caller->agent));
        start_relays(caller, known + 1);
        place(caller);
    }
    return true;
}

const struct psc_plan *psc_registry_plan(const struct psc_registry *registry)
{
    return registry->plan;
}

unsigned psc_registry_hosts(const struct psc_registry *registry)
{
    return g_hash_table_size(registry->hosts);
}
