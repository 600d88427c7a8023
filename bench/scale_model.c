#include "bench/scale_model.h"

#include "agents/leaf/profile.h"
#include "agents/leaf/tally.h"
#include "agents/tree/summary.h"
#include "common/hash.h"

enum {
    SITES_PER_FUNCTION = 4,
    FUNCTIONS = PSC_MODEL_SITES / SITES_PER_FUNCTION,
    HALO_SITE = 0,
    ALLREDUCE_SITE = SITES_PER_FUNCTION,
    FILE_SITE = 2 * SITES_PER_FUNCTION,
    FIRST_CHATTY_SITE = PSC_MODEL_SITES / 2,
    RANKS_PER_WRITER = 64,
};

/* So that a second is a percent. */
static const double phase_seconds = 100;

struct psc_model {
    int job_size;
    struct psc_place functions[FUNCTIONS], places[PSC_MODEL_SITES];
    struct psc_profile profiles[PSC_MODEL_SITES];
    struct psc_site *sites[PSC_MODEL_SITES];
};

static struct psc_place function_place(int number)
{
    g_autofree char *name = g_strdup_printf("advance_stage_%d", number);
    g_autofree char *file = g_strdup_printf("/home/user/solver/src/stage_%d.c", number);

    return (struct psc_place){.function = psc_intern(name),
                              .file = psc_intern(file),
                              .module = psc_intern("/home/user/solver/build/solver")};
}

static const char *call_at(int site)
{
    static const char *const others[] = {"MPI_Isend", "MPI_Irecv", "MPI_Send", "MPI_Recv"};

    return site == HALO_SITE        ? "MPI_Waitall"
           : site == ALLREDUCE_SITE ? "MPI_Allreduce"
           : site == FILE_SITE      ? "MPI_File_write_at"
                                    : others[site % G_N_ELEMENTS(others)];
}

static void add_details(struct psc_model *model, struct psc_profile *profile)
{
    profile->blames = g_array_new(false, false, sizeof(struct psc_blame));
    profile->stacks = g_array_new(false, false, sizeof(struct psc_path));
    for (int way = 1; way <= 2; way++) {
        struct psc_path path = {.depth = 4, .ns = way * 1e6};
        for (size_t frame = 0; frame < path.depth; frame++) {
            path.frames[frame] = model->functions[FUNCTIONS - 1 - frame];
            path.frames[frame].line = 200 + way;
        }
        g_array_append_val(profile->stacks, path);
    }
}

struct psc_model *psc_model_create(int job_size)
{
    struct psc_model *model = g_new0(struct psc_model, 1);

    model->job_size = job_size;
    for (int i = 0; i < FUNCTIONS; i++)
        model->functions[i] = function_place(i);
    for (int i = 0; i < PSC_MODEL_SITES; i++) {
        struct psc_site *site = model->sites[i] = &model->profiles[i].site;
        site->function = &model->functions[i / SITES_PER_FUNCTION];
        site->place = &model->places[i];
        model->places[i] = *site->function;
        model->places[i].call = psc_intern(call_at(i));
        model->places[i].line = 10 + i;
        site->metrics.value[PSC_METRIC_CALLS] = PSC_MODEL_CALLS;
        site->metrics.value[PSC_METRIC_MESSAGES] = PSC_MODEL_CALLS;
        site->metrics.value[PSC_METRIC_BYTES] = site->metrics.value[PSC_METRIC_MESSAGE_BYTES] =
            PSC_MODEL_CALLS * (i >= FIRST_CHATTY_SITE ? 64 : 65536);
    }
    add_details(model, &model->profiles[HALO_SITE]);
    add_details(model, &model->profiles[ALLREDUCE_SITE]);
    return model;
}

void psc_model_destroy(struct psc_model *model)
{
    for (int i = 0; i < PSC_MODEL_SITES; i++) {
        g_clear_pointer(&model->profiles[i].blames, g_array_unref);
        g_clear_pointer(&model->profiles[i].stacks, g_array_unref);
    }
    g_free(model);
}

/* From 0 to 1. */
static double chance(int rank, int purpose)
{
    return (double)(psc_hash(rank, purpose) % 1000000) / 1e6;
}

static double spend(struct psc_model *model, int rank, int site, enum psc_metric metric,
                    double usual_seconds)
{
    double *values = model->sites[site]->metrics.value;

    values[metric] = usual_seconds * (0.9 + 0.2 * chance(rank, site));
    return values[PSC_METRIC_MPI_TIME] = values[metric];
}

static bool is_outlier(const struct psc_model *model, int rank, int (*outlier)(int, int))
{
    for (int i = 0; i < PSC_MODEL_OUTLIERS; i++)
        if (outlier(model->job_size, i) == rank)
            return true;
    return false;
}

static void wait_for_neighbours(struct psc_model *model, int rank)
{
    double usual = is_outlier(model, rank, psc_model_starved_rank) ? 60 : rank % 2 ? 13 : 31;
    double seconds = spend(model, rank, HALO_SITE, PSC_METRIC_LATE_SENDER, usual);
    double left = seconds * chance(rank, PSC_MODEL_SITES);
    GArray *blames = g_array_set_size(model->profiles[HALO_SITE].blames, 0);

    psc_blames_add(blames, (struct psc_blame){PSC_METRIC_LATE_SENDER,
                                              (rank ? rank : model->job_size) - 1, left});
    psc_blames_add(blames, (struct psc_blame){PSC_METRIC_LATE_SENDER, (rank + 1) % model->job_size,
                                              seconds - left});
}

static void wait_for_slow_ranks(struct psc_model *model, int rank)
{
    double usual = is_outlier(model, rank, psc_model_slow_rank) ? 0.1 : 16;
    double seconds = spend(model, rank, ALLREDUCE_SITE, PSC_METRIC_WAIT_NXN, usual);
    GArray *blames = g_array_set_size(model->profiles[ALLREDUCE_SITE].blames, 0);

    for (int i = 0; i < PSC_MODEL_OUTLIERS; i++)
        psc_blames_add(blames, (struct psc_blame){PSC_METRIC_WAIT_NXN,
                                                  psc_model_slow_rank(model->job_size, i),
                                                  seconds / PSC_MODEL_OUTLIERS});
}

struct psc_observation psc_model_observe(struct psc_model *model, int rank)
{
    for (int site = 0; site < FIRST_CHATTY_SITE; site++)
        spend(model, rank, site, PSC_METRIC_MPI_TIME, 0.05);
    for (int site = FIRST_CHATTY_SITE; site < PSC_MODEL_SITES; site++)
        spend(model, rank, site, PSC_METRIC_SMALL_TIME, 0.29);
    spend(model, rank, FILE_SITE, PSC_METRIC_IO_TIME, rank % RANKS_PER_WRITER ? 0.01 : 8);
    wait_for_neighbours(model, rank);
    wait_for_slow_ranks(model, rank);
    return (struct psc_observation){
        phase_seconds, model->sites, PSC_MODEL_SITES, {[PSC_OPENMP_PROPERTIES] = true}};
}
