#include "frontend/apprun.h"

#include "common/error.h"
#include "frontend/allocation.h"
#include "frontend/command.h"
#include "frontend/launcher.h"
#include "frontend/linkage.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Under another MPI's launcher a program does not fail: it runs as so many jobs of one rank. */
struct mpi {
    const char *name;
    const char *libraries;     /* a regular expression for their names */
    const char *launcher_file; /* one for the file behind the links to its launcher */
    const char *launcher;      /* its name where several MPIs share a folder */
    const char *slurm_plugin;  /* for srun --mpi */
};

static const struct mpi mpis[] = {
    {"Open MPI", "^libmpi(\\.so\\.[24]0|_(mpifh|usempi|cxx))", "^(orterun|prterun)",
     "mpirun.openmpi", "pmix"},
    {"MPICH", "^libmpi(\\.so\\.12|ch|fort|cxx)", "hydra", "mpirun.mpich", "pmi2"},
};

static const struct mpi *mpi_among(const GPtrArray *libraries)
{
    for (guint i = 0; i < libraries->len; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(mpis); k++)
            if (psc_word_matches(libraries->pdata[i], mpis[k].libraries))
                return &mpis[k];
    return NULL;
}

static const struct mpi *mpi_of_program(const char *path)
{
    g_autoptr(psc_linkage) linkage = psc_linkage_read(path);
    const struct mpi *mpi = mpi_among(linkage->libraries);

    if (mpi)
        return mpi;
    psc_linkage_add_indirect(linkage, path);
    return mpi_among(linkage->libraries);
}

/* The program need not be the first word: "env OMP_PLACES=cores ./solver". */
static const struct mpi *mpi_of_words(char *const *words)
{
    const struct mpi *mpi = NULL;

    for (; *words && !mpi; words++) {
        g_autofree char *path = psc_command_locate(*words);

        if (path)
            mpi = mpi_of_program(path);
    }
    return mpi;
}

/* A launcher that we do not know, such as a site's wrapper, is trusted. */
static bool launcher_fits(const char *launcher, const struct mpi *mpi)
{
    g_autofree char *path = g_find_program_in_path(launcher);
    g_autofree char *target = path ? realpath(path, NULL) : NULL;

    if (!target)
        return false;
    g_autofree char *file = g_path_get_basename(target);
    for (size_t k = 0; mpi && k < G_N_ELEMENTS(mpis); k++)
        if (psc_word_matches(file, mpis[k].launcher_file))
            return mpi == &mpis[k];
    return true;
}

/* The plain names come first: they belong to the MPI module that the user has loaded. */
static const char *choose_launcher(const struct mpi *mpi, GError **error)
{
    const char *launchers[] = {"mpirun", "mpiexec", mpi ? mpi->launcher : NULL, NULL};

    for (const char **launcher = launchers; *launcher; launcher++)
        if (launcher_fits(*launcher, mpi))
            return *launcher;
    psc_command_fail(error, mpi ? mpi->launcher : "mpirun", ENOENT);
    if (mpi)
        g_prefix_error(error,
                       "the program needs the launcher of %s, and PATH has none: ", mpi->name);
    return NULL;
}

static bool is_launcher_option(const char *word)
{
    return *word == '-';
}

static bool check_program(char **program, GError **error)
{
    g_autofree char *local = g_build_filename(".", *program, NULL);
    g_autofree char *path = psc_command_locate(*program);

    /* Not every launcher looks in the working folder. */
    if (g_strcmp0(path, local) == 0) {
        g_free(*program);
        *program = g_steal_pointer(&local);
    }
    return psc_command_check(*program, error);
}

static char **split_command(const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) syntax = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, &syntax)) {
        psc_fail(error, "--apprun %s",
                 syntax->code == G_SHELL_ERROR_EMPTY_STRING ? "names no program"
                                                            : "has an unclosed quote or escape");
        return NULL;
    }
    return is_launcher_option(words[0]) || check_program(&words[0], error) ? g_steal_pointer(&words)
                                                                           : NULL;
}

/* Older versions of Slurm answer on standard error. */
static bool srun_can_start(const struct mpi *mpi)
{
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    g_autofree char *plugin = g_strdup_printf("(?m)\\s%s$", mpi->slurm_plugin);

    return g_spawn_command_line_sync("srun --mpi=list", &output, &errors, NULL, NULL) &&
           (psc_word_matches(output, plugin) || psc_word_matches(errors, plugin));
}

/* srun does not take over the job's CPUs per task by itself. */
static char *srun_command(const struct mpi *mpi, const struct psc_allocation *job,
                          const struct psc_options *options)
{
    GString *command = g_string_new(NULL);
    gint64 room = (gint64)job->tasks * job->cpus_per_task / options->ranks;
    int wanted = options->threads ? options->threads : job->cpus_per_task;

    g_string_printf(command, "srun --mpi=%s%s", mpi->slurm_plugin,
                    job->in_step ? " --overlap" : "");
    if (options->ranks < job->nodes)
        g_string_append_printf(command, " -N %d", options->ranks);
    if (job->cpus_per_task)
        g_string_append_printf(command, " -c %d", (int)CLAMP(room, 1, wanted));
    return g_string_free(command, false);
}

bool psc_apprun_resolve(struct psc_options *options, GError **error)
{
    g_auto(GStrv) words = split_command(options->apprun, error);
    struct psc_allocation job = psc_allocation_of(environ);

    if (!words)
        return false;
    if (!options->ranks)
        options->ranks = MAX(1, job.tasks);
    if (!options->threads && !g_getenv("OMP_NUM_THREADS"))
        options->threads = job.cpus_per_task;

    const struct mpi *mpi = mpi_of_words(words);
    bool by_srun = job.nodes && mpi && !is_launcher_option(words[0]) && srun_can_start(mpi);
    g_autofree char *launcher =
        by_srun ? srun_command(mpi, &job, options) : g_strdup(choose_launcher(mpi, error));
    if (!launcher)
        return false;
    g_autofree char *program = psc_command_format(words);
    g_autofree char *line = g_strdup_printf("%s -n %d %s", launcher, options->ranks, program);
    return g_shell_parse_argv(line, NULL, &options->line, error);
}
