#include "frontend/apprun.h"

#include "common/error.h"
#include "frontend/allocation.h"
#include "frontend/command.h"
#include "frontend/launcher.h"
#include "frontend/linkage.h"
#include "frontend/reach.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Under another MPI's launcher a program does not fail: it runs as so many jobs of one rank. */
struct mpi {
    const char *name;
    const char *libraries;     /* a regular expression for their names */
    const char *launcher_file; /* one for the file behind the links to its launcher */
    const char *version;       /* one for what its launcher answers to --version */
    const char *launcher;      /* its name where several MPIs share a folder */
    const char *slurm_plugin;  /* for srun --mpi */
    const char *bound;         /* options, to which the cores of a rank are appended */
    const char *unbound;
    const char *crowded; /* unbound, and for more ranks than cores */
};

static const struct mpi mpis[] = {
    {"Open MPI", "^libmpi(\\.so\\.[24]0|_(mpifh|usempi|cxx))", "^(orterun|prterun)",
     "\\((Open MPI|OpenRTE)\\)", "mpirun.openmpi", "pmix",
     " --bind-to core --map-by slot:PE=", " --bind-to none", " --bind-to none --oversubscribe"},
    {"MPICH", "^libmpi(\\.so\\.12|ch|fort|cxx)", "hydra", "^HYDRA", "mpirun.mpich", "pmi2",
     " -bind-to core:", "", ""},
};

/* The options, MCA parameters and variables by which a user places ranks. */
static const char placing[] =
    "^(--?(bind-to.*|binding|map-by|rank-by|by(core|node|slot)|cpu-(set|list)|cpus-per-\\w+|"
    "pe-list|rankfile|rf|ppr|N|n?per(node|socket)|use-hwthread-cpus)|HYDRA_(BINDING|MAPPING)|"
    "(\\w+_MCA_)?(hwloc|rmaps|orte)_\\w*((binding|mapping)_policy|cpu_(set|list)|rank_?file\\w*|"
    "hwthreads_as_cpus))(=|$)";
/* Threads could not go to these processors from inside another binding. */
static const char numbered_places[] = "^(OMP_PLACES=\\s*[{!0-9]|GOMP_CPU_AFFINITY=.)";
static const char interpreters[] = "(^|/)(python|pypy|julia|perl|ruby|java|(ba|da|k|z)?sh)[0-9.]*$";

static bool any_matches(char *const *words, const char *pattern)
{
    while (*words && !psc_word_matches(*words, pattern))
        words++;
    return *words;
}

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

/* A script may load an MPI, and a static program may hold one. */
static bool may_use_mpi(const char *path)
{
    g_autoptr(psc_linkage) linkage = psc_linkage_read(path);

    if (!linkage->loader || psc_word_matches(path, interpreters))
        return true;
    psc_linkage_add_indirect(linkage, path);
    g_ptr_array_add(linkage->libraries, NULL);
    return any_matches((char **)linkage->libraries->pdata, "^libmpi");
}

static bool any_may_use_mpi(char *const *words)
{
    for (; *words; words++) {
        g_autofree char *path = psc_command_locate(*words);

        if (path && may_use_mpi(path))
            return true;
    }
    return false;
}

/* Older versions of Slurm answer on standard error. */
static bool answers(const char *command, const char *option, const char *pattern)
{
    const char *arguments[] = {command, option, NULL};
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;

    return g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                        &errors, NULL, NULL) &&
           (psc_word_matches(output, pattern) || psc_word_matches(errors, pattern));
}

/* The name of the file does not tell for Open MPI 5, or for a site's wrapper. */
static const struct mpi *mpi_of_launcher(const char *launcher)
{
    g_autofree char *path = g_find_program_in_path(launcher);
    g_autofree char *target = path ? realpath(path, NULL) : NULL;
    g_autofree char *file = g_path_get_basename(target ? target : launcher);

    for (size_t k = 0; k < G_N_ELEMENTS(mpis); k++)
        if (psc_word_matches(file, mpis[k].launcher_file))
            return &mpis[k];
    for (size_t k = 0; k < G_N_ELEMENTS(mpis); k++)
        if (answers(launcher, "--version", mpis[k].version))
            return &mpis[k];
    return NULL;
}

/* A launcher that we do not know is trusted. */
static bool launcher_fits(const char *launcher, const struct mpi *mpi)
{
    g_autofree char *path = g_find_program_in_path(launcher);
    const struct mpi *owner = path && mpi ? mpi_of_launcher(launcher) : NULL;

    return path && (!owner || owner == mpi);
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

static bool srun_can_start(const struct mpi *mpi)
{
    g_autofree char *plugin = g_strdup_printf("(?m)\\s%s$", mpi->slurm_plugin);

    return answers("srun", "--mpi=list", plugin);
}

/* srun does not take over the job's CPUs per task by itself. */
static char *srun_command(const struct mpi *mpi, const struct psc_allocation *job,
                          const struct psc_options *options)
{
    GString *command = g_string_new(NULL);
    int wanted = options->threads ? options->threads : job->cpus_per_task;
    int room = psc_allocation_room(job, options->ranks, wanted);

    g_string_printf(command, "srun --mpi=%s%s", mpi->slurm_plugin,
                    job->in_step ? " --overlap" : "");
    if (options->ranks < job->nodes)
        g_string_append_printf(command, " -N %d", options->ranks);
    if (wanted && !g_getenv("SRUN_CPUS_PER_TASK"))
        g_string_append_printf(command, room ? " -c %d" : " -c %d --overcommit", MAX(room, 1));
    return g_string_free(command, false);
}

static bool user_places_ranks(char *const *line)
{
    g_autoptr(GArray) options = psc_launcher_options(line);

    for (guint i = 0; i < options->len; i++)
        if (psc_word_matches(*psc_option_setting(line + g_array_index(options, guint, i)), placing))
            return true;
    return any_matches(environ, placing);
}

/* `line` is mpirun and the user's words. Launchers fail, or bind ranks to the same cores, if there
 * are too few, and we can count only those of a host that no batch system has divided. */
static char *mpirun_command(const char *launcher, char *const *line, bool is_own_host,
                            const struct psc_options *options)
{
    const struct mpi *mpi =
        options->threads && !user_places_ranks(line) ? mpi_of_launcher(launcher) : NULL;

    if (!mpi)
        return g_strdup(launcher);
    struct psc_cores cores = psc_cores_of_host();
    if (is_own_host && options->ranks > cores.count)
        return g_strconcat(launcher, mpi->crowded, NULL);
    if (!is_own_host || cores.is_narrowed || cores.count / options->ranks < options->threads ||
        any_matches(environ, numbered_places) || any_matches(line, numbered_places))
        return g_strconcat(launcher, mpi->unbound, NULL);
    return g_strdup_printf("%s%s%d", launcher, mpi->bound, options->threads);
}

/* What goes before "-n RANKS"; "" if the program needs no launcher. */
static char *launcher_command(char *const *words, const struct psc_allocation *job,
                              const struct psc_options *options, GError **error)
{
    const struct mpi *mpi = mpi_of_words(words);
    bool has_options = is_launcher_option(words[0]);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (job->nodes && mpi && !has_options && srun_can_start(mpi))
        return srun_command(mpi, job, options);
    g_strv_builder_add(builder, "mpirun");
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) line = g_strv_builder_end(builder);
    bool stays_here = !psc_reach_of(line, environ).other_hosts;
    if (options->ranks == 1 && stays_here && !mpi && !has_options && !any_may_use_mpi(words))
        return g_strdup("");
    const char *launcher = choose_launcher(mpi, error);
    return launcher ? mpirun_command(launcher, line, stays_here && !job->nodes, options) : NULL;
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

    g_autofree char *launcher = launcher_command(words, &job, options, error);
    if (!launcher)
        return false;
    g_autofree char *program = psc_command_format(words);
    g_autofree char *line = *launcher
                                ? g_strdup_printf("%s -n %d %s", launcher, options->ranks, program)
                                : g_strdup(program);
    return g_shell_parse_argv(line, NULL, &options->line, error);
}
