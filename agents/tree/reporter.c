#include "agents/tree/reporter.h"

#include "agents/events.h"
#include "agents/tree/arena.h"
#include "agents/tree/summary_wire.h"

/* A summary is sent about once a second, and less often once that is a small part of the run or
 * would take more than a small part of a processor. */
enum {
    RUN_PARTS = 100,
    PROCESSOR_PARTS = 200,
};
static const int64_t shortest_pause = PSC_SECOND;
static const int64_t longest_pause = 10 * PSC_SECOND;

bool psc_reporter_tell(struct psc_reporter *reporter, struct psc_uplink *uplink, Psc__Status status,
                       bool urgent, psc_summariser *summarise, void *context)
{
    int64_t now = psc_now_ns();
    bool changed =
        !reporter->told || status.stage != reporter->stage || status.ranks != reporter->ranks;
    bool due = summarise && (urgent || now >= reporter->next || status.stage >= PSC__STAGE__FINAL);

    if (!(changed || due) || !psc_uplink_is_ready(uplink))
        return false;
    g_autoptr(GPtrArray) arena = psc_arena_create();
    g_autoptr(psc_summary) summary = due ? summarise(context) : NULL;
    status.summary = summary ? psc_summary_pack(summary, arena) : NULL;
    psc_uplink_send(uplink, PSC_FRAME(STATUS, status, &status));

    reporter->told = true;
    reporter->stage = status.stage;
    reporter->ranks = status.ranks;
    if (due) {
        reporter->first = reporter->first ? reporter->first : now;
        int64_t pause =
            MAX((now - reporter->first) / RUN_PARTS, (psc_now_ns() - now) * PROCESSOR_PARTS);
        reporter->next = now + CLAMP(pause, shortest_pause, longest_pause);
    }
    return due;
}
