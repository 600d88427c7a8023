#include "frontend/plan.h"

enum {
    MAX_RELAY_LEVELS = 32
};

struct node {
    uint32_t parent, children;
    bool failed;
};

struct psc_plan {
    uint32_t max_fan, relay_levels, leaves;
    uint32_t newest[MAX_RELAY_LEVELS]; /* relay of each level, from the leaves up */
    GArray *nodes;
};

static struct node *node_of(const struct psc_plan *plan, uint32_t agent)
{
    return &g_array_index(plan->nodes, struct node, agent);
}

struct psc_plan *psc_plan_create(uint32_t expected_leaves, uint32_t max_fan)
{
    struct psc_plan *plan = g_new0(struct psc_plan, 1);

    plan->max_fan = max_fan;
    for (uint64_t room = max_fan; room < expected_leaves; room *= max_fan)
        plan->relay_levels++;
    plan->nodes = g_array_new(false, true, sizeof(struct node));
    g_array_set_size(plan->nodes, 1);
    return plan;
}

void psc_plan_destroy(struct psc_plan *plan)
{
    if (plan)
        g_array_unref(plan->nodes);
    g_free(plan);
}

static uint32_t add_child(struct psc_plan *plan, uint32_t parent)
{
    node_of(plan, parent)->children++;
    g_array_append_vals(plan->nodes, &(struct node){.parent = parent}, 1);
    return plan->nodes->len - 1;
}

uint32_t psc_plan_add_leaf(struct psc_plan *plan)
{
    uint32_t level = 0;

    while (level < plan->relay_levels &&
           (!plan->newest[level] || node_of(plan, plan->newest[level])->children == plan->max_fan))
        level++;
    uint32_t parent = level < plan->relay_levels ? plan->newest[level] : 0;
    while (level-- > 0)
        parent = plan->newest[level] = add_child(plan, parent);
    plan->leaves++;
    return add_child(plan, parent);
}

uint32_t psc_plan_agents(const struct psc_plan *plan)
{
    return plan->nodes->len - 1;
}

uint32_t psc_plan_leaves(const struct psc_plan *plan)
{
    return plan->leaves;
}

uint32_t psc_plan_levels(const struct psc_plan *plan)
{
    return plan->relay_levels + 2;
}

void psc_plan_fail(struct psc_plan *plan, uint32_t agent)
{
    if (agent > 0 && agent < plan->nodes->len)
        node_of(plan, agent)->failed = true;
}

bool psc_plan_has_failed(const struct psc_plan *plan, uint32_t agent)
{
    return node_of(plan, agent)->failed;
}

uint32_t psc_plan_parent(const struct psc_plan *plan, uint32_t agent, GArray *passed)
{
    uint32_t parent = node_of(plan, agent)->parent;

    for (; node_of(plan, parent)->failed; parent = node_of(plan, parent)->parent)
        g_array_append_val(passed, parent);
    return parent;
}
