/* The children of a relay, or of the root in one job: their stages, their summaries, and the
 * collective calls that span them. */
#ifndef PSC_AGENTS_TREE_BRANCH_H
#define PSC_AGENTS_TREE_BRANCH_H

#include "agents/tree/skew.h"
#include "agents/tree/summary.h"
#include "proto/channel.h"

struct psc_branch_handlers {
    /* A child has come, gone or reported. */
    void (*changed)(bool new_summary, void *context);
    /* For the parent. Gatherings go there only if the branch is not the root's. */
    void (*upward)(const Psc__Frame *frame, void *context);
    /* False while the root's clock is not known. */
    bool (*shift)(struct psc_time_shift *shift, void *context);
};

struct psc_branch;

/* `job_size` may be an upper bound. */
struct psc_branch *psc_branch_create(struct event_base *base, bool is_root, int job_size,
                                     const struct psc_branch_handlers *handlers, void *context);
/* Accepts NULL. */
void psc_branch_destroy(struct psc_branch *branch);

/* Owns the channel if it returns true. */
bool psc_branch_attach(struct psc_branch *branch, struct psc_channel *channel,
                       const Psc__Attach *attach);

/* Passes gatherings, or a claim that answers a child, downward. */
void psc_branch_descend(struct psc_branch *branch, const Psc__Frame *frame);

/* Says at once all that there is to say of collective calls. */
void psc_branch_flush(struct psc_branch *branch);

/* Also holds for children yet to come. An order to go back is ignored. */
void psc_branch_order(struct psc_branch *branch, Psc__Stage stage);
Psc__Stage psc_branch_ordered(const struct psc_branch *branch);

/* The stage that all children have reached, and how many ranks they have. One that has been lost
 * for a moment is neither waited for nor counted. */
Psc__Status psc_branch_status(const struct psc_branch *branch);

bool psc_branch_has_live_children(const struct psc_branch *branch);

/* The least quiet_ns that a child has last reported, without the cost of a summary. */
double psc_branch_quiet_ns(const struct psc_branch *branch);

/* The sum of the children's last summaries; the caller's. */
struct psc_summary *psc_branch_summary(const struct psc_branch *branch);

#endif
