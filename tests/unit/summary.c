/* From single ranks' results, through summaries and their messages, to the report. */
#include "agents/leaf/findings.h"
#include "agents/leaf/tally.h"
#include "frontend/gaps.h"
#include "frontend/results.h"
#include "report/json.h"
#include "report/text.h"
#include "tests/unit/summaries.h"

#include <math.h>

enum {
    SITES = 100,
    SITES_PER_FUNCTION = 10,
    EXPERIMENTS = 5, /* until the search has come to rest */
};

/* One rank at a time. A second is a percent. */
static struct psc_place functions[SITES / SITES_PER_FUNCTION], places[SITES];
static struct psc_profile profiles[SITES];
static struct psc_site *sites[SITES];
static const struct psc_observation observation = {100, sites, SITES, {false}};

static int create_sites(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < SITES; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i / SITES_PER_FUNCTION);
        struct psc_place *function = &functions[i / SITES_PER_FUNCTION];
        *function = (struct psc_place){.function = psc_intern(name), .file = psc_intern("a.c")};
        places[i] = *function;
        places[i].call = psc_intern(i % 3 ? "MPI_Recv" : "MPI_Wait");
        places[i].line = i + 1;
        profiles[i] =
            (struct psc_profile){.site = {.place = &places[i], .function = function},
                                 .blames = g_array_new(false, false, sizeof(struct psc_blame)),
                                 .stacks = g_array_new(false, false, sizeof(struct psc_path))};
        sites[i] = &profiles[i].site;
    }
    return 0;
}

static void wait_at(int site, double seconds, int late_rank)
{
    sites[site]->metrics = (struct psc_metrics){.value = {[PSC_METRIC_CALLS] = 10,
                                                          [PSC_METRIC_MPI_TIME] = seconds,
                                                          [PSC_METRIC_LATE_SENDER] = seconds}};
    psc_blames_add(g_array_set_size(profiles[site].blames, 0),
                   (struct psc_blame){PSC_METRIC_LATE_SENDER, late_rank, seconds});
    g_array_set_size(profiles[site].stacks, 0);
}

struct job {
    int size;
    bool cluster;
    guint32 seed;
    void (*behave)(const struct job *job, int rank);
    struct psc_search *search;
};

static void add_rank(struct psc_summary *summary, const struct job *job, int rank)
{
    job->behave(job, rank);
    psc_ledger_evaluate(&(struct psc_ledger){summary, rank, job->cluster, false, 5, 100},
                        job->search, &observation);
    for (int i = rank % 7; i < SITES; i += 7) {
        double ns = round(sites[i]->metrics.value[PSC_METRIC_MPI_TIME] * PSC_BILLION);
        psc_sums_add(psc_summary_call(summary, &places[i])->threads,
                     (size_t)rank % 3 * PSC_THREAD_COLUMNS, (double[]){10, rank, ns},
                     PSC_THREAD_COLUMNS);
    }
    g_autofree char *step = g_strdup_printf("step of rank %d", rank);
    psc_summary_add_step_text(summary, rank % 2, PSC_STEP_PROVEN, psc_intern(step));
    psc_rankset_add(summary->ranks[rank % 50 == 49 ? PSC_RANKS_LOST : PSC_RANKS_FINAL], rank);
}

/* Of one leaf that holds all ranks. Leaves the job's search at rest. */
static struct psc_summary *summarise(struct job *job)
{
    struct psc_summary *summary = NULL;

    job->search = psc_search_create(5);
    for (int experiment = 0; experiment < EXPERIMENTS; experiment++) {
        psc_summary_destroy(summary);
        summary = psc_summary_create();
        for (int rank = 0; rank < job->size; rank++)
            add_rank(summary, job, rank);
        psc_search_conclude(job->search, true);
    }
    return summary;
}

static struct psc_report *report_of(const struct psc_summary *summary, int job_size)
{
    struct psc_report *report = psc_report_create();

    report->run.ranks = job_size;
    psc_report_add_results(report, summary, 0, 5, false);
    psc_report_add_gaps(report, summary, job_size, true);
    psc_report_sort(report);
    return report;
}

static char *printed(const struct psc_summary *summary, int job_size,
                     void (*print)(const struct psc_report *, FILE *))
{
    g_autoptr(psc_report) report = report_of(summary, job_size);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    print(report, stream);
    fclose(stream);
    return text;
}

/* Of a subtree of any shape. */
static struct psc_summary *merge(const struct job *job, const int *ranks, int count, GRand *random)
{
    struct psc_summary *summary = psc_summary_create();
    bool is_leaf = count < g_rand_int_range(random, 2, 12);

    for (int done = 0, share = 1; done < count; done += share) {
        if (is_leaf) {
            add_rank(summary, job, ranks[done]);
            continue;
        }
        share = g_rand_int_range(random, 1, count - done + 1);
        g_autoptr(psc_summary) child = merge(job, ranks + done, share, random);
        send_up(summary, child);
    }
    return summary;
}

static void behave_at_random(const struct job *job, int rank)
{
    GRand *random = g_rand_new_with_seed(job->seed * 1000 + rank);

    for (int site = 0; site < SITES; site++) {
        double most = site % 40 == 0 ? 20 : site < SITES_PER_FUNCTION ? 1.2 : 0.2;
        wait_at(site, g_rand_double_range(random, 0, most), g_rand_int_range(random, 0, job->size));
        struct psc_path stack = {{places[g_rand_int_range(random, 0, SITES)], places[0]},
                                 g_rand_int_range(random, 1, 3),
                                 g_rand_int_range(random, 1, 4)};
        g_array_append_val(profiles[site].stacks, stack);
    }
    g_rand_free(random);
}

static void check_any_tree(guint32 seed)
{
    GRand *random = g_rand_new_with_seed(seed);
    struct job job = {g_rand_int_range(random, 2, 150), seed % 4 > 0, seed, behave_at_random, NULL};
    g_autoptr(psc_summary) whole = summarise(&job);
    g_autofree char *expected = printed(whole, job.size, psc_report_print_json);
    g_autofree int *ranks = g_new0(int, job.size);

    assert_non_null(strstr(expected, "\"LateSender\""));
    for (int tree = 0; tree < 3; tree++) {
        for (int rank = 0; rank < job.size; rank++) {
            int other = g_rand_int_range(random, 0, rank + 1);
            ranks[rank] = ranks[other];
            ranks[other] = rank;
        }
        g_autoptr(psc_summary) merged = merge(&job, ranks, job.size, random);
        g_autofree char *actual = printed(merged, job.size, psc_report_print_json);
        if (!g_str_equal(actual, expected))
            fail_msg("seed %u: tree %d gives another report", seed, tree);
    }
    psc_search_destroy(job.search);
    g_rand_free(random);
}

TEST(any_order_and_any_tree_give_the_same_report)
{
    for (guint32 seed = 1; seed <= 12; seed++)
        check_any_tree(seed);
}

/* The noise lies across a boundary between buckets, at 32.8%. */
static void last_rank_waits_less(const struct job *job, int rank)
{
    for (int site = 0; site < SITES; site++)
        wait_at(site, 0, 0);
    wait_at(1, rank == job->size - 1 ? 6 : 29 + rank % 5, 0);
}

TEST(ranks_that_differ_by_noise_are_one_cluster)
{
    struct job job = {512, true, 0, last_rank_waits_less, NULL};
    g_autoptr(psc_summary) summary = summarise(&job);
    g_autofree char *text = printed(summary, job.size, psc_report_print_text);

    assert_non_null(strstr(text, "by rank   ranks 0-510: 31%; rank 511: 6%\n"));
    psc_search_destroy(job.search);
}

TEST(without_clustering_only_so_many_ranks_are_kept_apart)
{
    struct job job = {PSC_MAX_RANKS_APART + 100, false, 0, last_rank_waits_less, NULL};
    g_autoptr(psc_summary) summary = summarise(&job);
    g_autoptr(psc_report) report = report_of(summary, job.size);
    int alone = 0;
    int merged = 0;

    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        int ranks = finding->refined ? 0 : psc_rankset_count(finding->ranks);
        *(ranks == 1 ? &alone : &merged) += ranks;
    }
    assert_int_equal(alone, PSC_MAX_RANKS_APART);
    assert_int_equal(merged, 100);
    psc_search_destroy(job.search);
}

static void wait_a_little_everywhere(const struct job *job G_GNUC_UNUSED, int rank)
{
    for (int site = 0; site < SITES; site++)
        wait_at(site, site == rank ? 0.2 : 0.1, 0);
}

TEST(a_part_has_its_share_of_all_ranks)
{
    struct job job = {SITES, true, 0, wait_a_little_everywhere, NULL};
    g_autoptr(psc_summary) summary = summarise(&job);
    g_autoptr(psc_report) report = report_of(summary, job.size);
    const struct psc_finding *finding = report->findings->pdata[0];

    assert_int_equal(finding->extent, PSC_EXTENT_RUN);
    assert_float_equal(g_array_index(finding->parts, struct psc_part, 0).share, 1.0 / SITES, 1e-6);
    psc_search_destroy(job.search);
}

TEST(findings_beyond_the_limit_are_counted_and_named)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_finding_key key = {.property = psc_property_find("MpiTime"), .only_rank = -1};

    for (key.place.line = 0; key.place.line < PSC_MAX_FINDINGS; key.place.line++)
        assert_non_null(psc_summary_finding(summary, &key));
    assert_null(psc_summary_finding(summary, &key));
    g_autofree char *text = printed(summary, 1, psc_report_print_text);
    assert_non_null(strstr(text, "Some results were left out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_any_tree_give_the_same_report),
        cmocka_unit_test(ranks_that_differ_by_noise_are_one_cluster),
        cmocka_unit_test(without_clustering_only_so_many_ranks_are_kept_apart),
        cmocka_unit_test(a_part_has_its_share_of_all_ranks),
        cmocka_unit_test(findings_beyond_the_limit_are_counted_and_named),
    };

    return cmocka_run_group_tests(tests, create_sites, NULL);
}
