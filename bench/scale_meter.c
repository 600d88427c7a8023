#include "bench/scale_meter.h"

#include "proto/channel.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

static struct psc_usage usage;

/* 0 unless the process has this name; NULL stands for any. */
static double peak_memory(const char *pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/status", pid);
    g_autofree char *status = NULL;

    if (!g_file_get_contents(path, &status, NULL, NULL) || (name && !strstr(status, name)))
        return 0;
    const char *line = strstr(status, "VmHWM:");
    return line ? 1024 * g_ascii_strtod(line + strlen("VmHWM:"), NULL) : 0;
}

static void weigh_relays(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *children = NULL;

    if (!g_file_get_contents(path, &children, NULL, NULL))
        return;
    g_auto(GStrv) pids = g_strsplit(g_strstrip(children), " ", -1);
    for (char **pid = pids; *pid; pid++)
        usage.relay_memory = fmax(usage.relay_memory, peak_memory(*pid, "\tpsc_agent\n"));
}

static size_t rank_set_bytes(const Psc__Summary *summary)
{
    size_t bytes = summary->ranks.len + summary->final_ranks.len + summary->unfinalized_ranks.len +
                   summary->lost_ranks.len;

    for (size_t i = 0; i < summary->n_findings; i++) {
        const Psc__Finding *finding = summary->findings[i];
        for (size_t cluster = 0; cluster < finding->n_clusters; cluster++)
            bytes += finding->clusters[cluster]->ranks.len;
        for (size_t cause = 0; cause < finding->n_causes; cause++)
            bytes += finding->causes[cause]->ranks.len;
    }
    return bytes;
}

static void count_summary(const Psc__Status *status, double bytes)
{
    double rank_sets = (double)rank_set_bytes(status->summary);

    usage.summaries++;
    usage.rank_sets += rank_sets;
    usage.largest_summary = fmax(usage.largest_summary, bytes);
    usage.largest_summary_rest = fmax(usage.largest_summary_rest, bytes - rank_sets);
    /* The relays have done their work by then, and have not been told to go. */
    if (status->stage == PSC__STAGE__FINAL)
        weigh_relays();
}

/* The linker's --wrap gives these two their names. */
Psc__Frame *__real_psc__frame__unpack(ProtobufCAllocator *allocator, size_t size,
                                      const uint8_t *data);

Psc__Frame *__wrap_psc__frame__unpack(ProtobufCAllocator *allocator, size_t size,
                                      const uint8_t *data)
{
    Psc__Frame *frame = __real_psc__frame__unpack(allocator, size, data);
    double bytes = (double)(sizeof(uint32_t) + size);

    if (!frame)
        return NULL;
    if (frame->content_case == PSC__FRAME__CONTENT_CALL ||
        frame->content_case == PSC__FRAME__CONTENT_CLAIM)
        usage.introductions += bytes;
    else if (frame->content_case == PSC__FRAME__CONTENT_STATUS && frame->status->summary)
        count_summary(frame->status, bytes);
    return frame;
}

struct psc_usage psc_usage_now(void)
{
    usage.received = (double)psc_channel_bytes_received();
    usage.root_memory = peak_memory("self", NULL);
    return usage;
}
