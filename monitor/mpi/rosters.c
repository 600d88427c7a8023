#include "monitor/mpi/rosters.h"

#include "monitor/core/process.h"
#include "monitor/mpi/library.h"

struct psc_group_sample psc_group_sample(psc_handle comm, bool remote)
{
    struct psc_group_sample sample = {
        .size = psc_ask(remote ? psc_mpi.Comm_remote_size : psc_mpi.Comm_size, comm)};

    sample.count = sample.size < PSC_ROSTER_RANKS ? sample.size : PSC_ROSTER_RANKS;
    for (int i = 1; i < sample.count; i++)
        sample.ranks[i] = (int)((int64_t)i * (sample.size - 1) / (sample.count - 1));
    psc_comm_world_ranks(comm, remote, sample.count, sample.ranks, sample.world_ranks);
    return sample;
}

struct psc_roster psc_roster_of(const struct psc_group_sample *sample)
{
    struct psc_roster roster = {.size = sample->size};

    if (sample->size > PSC_ROSTER_RANKS)
        roster.stride = (sample->world_ranks[1] - sample->world_ranks[0]) / sample->ranks[1];
    for (int i = 0; i < sample->count; i++) {
        roster.ranks[i] = sample->world_ranks[i];
        if (sample->size > PSC_ROSTER_RANKS &&
            roster.ranks[i] != roster.ranks[0] + (int64_t)roster.stride * sample->ranks[i])
            roster.size = 0;
    }
    return roster;
}

struct psc_roster *psc_roster_publish(psc_handle comm, const struct psc_roster *roster)
{
    struct psc_segment *segment = psc_process.segment;

    for (size_t i = 0; segment && roster->size > 0 && i < PSC_MAX_ROSTERS; i++) {
        struct psc_roster *entry = &segment->rosters[i];
        if (!entry->comm) {
            *entry = *roster;
            entry->comm = (uint32_t)comm;
            return entry;
        }
    }
    return NULL;
}

void psc_roster_withdraw(struct psc_roster *entry)
{
    if (entry)
        entry->comm = 0;
}
