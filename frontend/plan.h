/* The shape of one job's tree. Leaves take their places in the order in which they call, and each
 * relay is started when its first leaf has come. Agents are numbered from 1; 0 is the root. Pure.
 */
#ifndef PSC_FRONTEND_PLAN_H
#define PSC_FRONTEND_PLAN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct psc_plan;

/* If more leaves come than expected, the root gets more than `max_fan` children. */
struct psc_plan *psc_plan_create(uint32_t expected_leaves, uint32_t max_fan);
/* Accepts NULL. */
void psc_plan_destroy(struct psc_plan *plan);

/* Returns the new leaf. The agents between the last leaf and this one are its new relays. */
uint32_t psc_plan_add_leaf(struct psc_plan *plan);

uint32_t psc_plan_agents(const struct psc_plan *plan);
uint32_t psc_plan_leaves(const struct psc_plan *plan);
/* With the root's and the leaves'. */
uint32_t psc_plan_levels(const struct psc_plan *plan);

/* Ignores the root and unknown agents. */
void psc_plan_fail(struct psc_plan *plan, uint32_t agent);
bool psc_plan_has_failed(const struct psc_plan *plan, uint32_t agent);

/* The nearest ancestor that has not failed. Those that have are added to `passed` (uint32_t). */
uint32_t psc_plan_parent(const struct psc_plan *plan, uint32_t agent, GArray *passed);

#endif
