#include "tests/fuzz/stage.h"

#include "agents/leaf/segment.h"
#include "agents/tree/brood.h"
#include "common/clock.h"
#include "proto/join.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/text.h"
#include "report/xml.h"
#include "tests/fuzz/sampler.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* No input starts a process. */
bool __wrap_psc_brood_start_relay(struct psc_brood *brood, uint64_t job, uint32_t agent,
                                  GError **error)
{
    (void)brood, (void)job, (void)error;
    return agent % 8;
}

/* Waiting for the disk would take most of the time. */
int __wrap_fsync(int fd)
{
    (void)fd;
    return 0;
}

static __attribute__((constructor)) void set_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}

void stage_put_out(const struct psc_report *report)
{
    g_autofree char *path = g_strdup_printf("fuzzed-%d.psc", getpid());
    g_autoptr(GError) error = NULL;
    FILE *nowhere = fopen("/dev/null", "we");

    psc_report_print_summary(report, nowhere, 0);
    psc_report_print_text(report, nowhere);
    psc_report_print_json(report, nowhere);
    psc_report_print_csv(report, nowhere);
    fclose(nowhere);
    if (psc_report_save(report, path, &error))
        psc_report_destroy(psc_report_load(path, &error));
    g_assert_no_error(error);
    unlink(path);
}

struct psc_root *stage_root(struct event_base *base, struct input *input)
{
    static const char *const phases[] = {NULL, "main loop", "start-up", "Hang", "0:0", "a.c:1"};
    static struct psc_root_settings settings = {.agent_path = "/nonexistent", .max_fan = 2};

    settings.threshold = input_choice(input, 2) ? 5 : 0;
    settings.cluster = input_choice(input, 2);
    settings.explain = input_choice(input, 8) == 7;
    settings.hang_seconds = input_choice(input, 2) ? 60 : 1e-6;
    settings.searches_mpi = input_choice(input, 8) != 7;
    settings.phase = phases[input_choice(input, 2) ? input_choice(input, G_N_ELEMENTS(phases)) : 0];
    settings.wishes.delay = input_choice(input, 4) == 3;
    settings.iterations = 1 + (input_choice(input, 8) == 7);
    sampler_set_script(input_bytes(input));
    struct psc_root *root = psc_root_create(base, &settings, NULL);
    g_assert(root);
    return root;
}

static bool is_unknown_or_below(double value, double most)
{
    return isnan(value) || (value >= 0 && value <= most);
}

/* What a peer or a rank has made up must still give figures that can be shown and sorted. */
static void check_figures(const struct psc_report *report)
{
    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        g_assert(finding->severity >= 0 && finding->severity < G_MAXFLOAT);
        g_assert(finding->seconds >= 0 && finding->seconds < G_MAXFLOAT);
        g_assert(psc_rankset_last(finding->ranks) < report->run.ranks);
        g_assert(is_unknown_or_below(finding->gain_seconds, G_MAXFLOAT));
        g_assert(is_unknown_or_below(finding->balanced_gain_seconds, G_MAXFLOAT));
        for (guint k = 0; k < finding->causes->len; k++)
            g_assert(g_array_index(finding->causes, struct psc_cause, k).share >= 0);
    }
    g_assert(is_unknown_or_below(report->efficiency.parallel, 1));
    for (guint i = 0; i < report->mpi_calls->len; i++) {
        const struct psc_call_total *call = report->mpi_calls->pdata[i];
        g_assert(call->seconds >= 0 && call->seconds < G_MAXFLOAT);
    }
}

void stage_report(const struct psc_root *root)
{
    g_autoptr(psc_report) report = psc_report_create();

    psc_root_fill_report(root, report);
    check_figures(report);
    stage_put_out(report);
}

struct psc_segment *stage_rank(int door, uint32_t rank, uint32_t job_size, enum fate fate)
{
    struct psc_join join = {.version = PSC_PROTOCOL_VERSION,
                            .pid = fate == KILLED ? G_MAXINT32 : getpid(),
                            .rank = rank,
                            .size = job_size,
                            .local_size = job_size,
                            .has_mpi = fate != WITHOUT_MPI};
    int fd = memfd_create("fuzzed", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    g_assert(ftruncate(fd, sizeof(struct psc_segment)) == 0);
    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK);
    struct psc_segment *segment = psc_segment_map(fd);
    g_assert(segment && psc_join_send(door, &join, fd));
    close(fd);
    segment->pid = segment->watches[0].id = segment->watches[1].id = join.pid;
    segment->watch_count = segment->first_thread = 1;
    segment->joined = psc_ticks(false);
    return segment;
}
