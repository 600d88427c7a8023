#include "frontend/apprun.h"

#include "common/error.h"
#include "frontend/command.h"
#include "frontend/linkage.h"

#include <errno.h>
#include <stdlib.h>

/* Under another MPI's launcher a program does not fail: it runs as so many jobs of one rank. */
struct mpi {
    const char *name;
    const char *libraries;     /* a regular expression for their names */
    const char *launcher_file; /* one for the file behind the links to its launcher */
    const char *launcher;      /* its name where several MPIs share a folder */
};

static const struct mpi mpis[] = {
    {"Open MPI", "^libmpi(\\.so\\.[24]0|_(mpifh|usempi|cxx))", "^(orterun|prterun)",
     "mpirun.openmpi"},
    {"MPICH", "^libmpi(\\.so\\.12|ch|fort|cxx)", "hydra", "mpirun.mpich"},
};

static const struct mpi *mpi_among(const GPtrArray *libraries)
{
    for (guint i = 0; i < libraries->len; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(mpis); k++)
            if (g_regex_match_simple(mpis[k].libraries, libraries->pdata[i], G_REGEX_RAW, 0))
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
        if (g_regex_match_simple(mpis[k].launcher_file, file, G_REGEX_RAW, 0))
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

char **psc_apprun_line(const char *text, int ranks, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) syntax = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, &syntax)) {
        psc_fail(error, "--apprun %s",
                 syntax->code == G_SHELL_ERROR_EMPTY_STRING ? "names no program"
                                                            : "has an unclosed quote or escape");
        return NULL;
    }
    bool starts_with_launcher_option = words[0][0] == '-';
    if (!starts_with_launcher_option && !check_program(&words[0], error))
        return NULL;
    const char *launcher = choose_launcher(mpi_of_words(words), error);
    if (!launcher)
        return NULL;

    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_autofree char *count = g_strdup_printf("%d", ranks);
    const char *start[] = {launcher, "-n", count};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_strv_builder_add(line, start[i]);
    for (char **word = words; *word; word++)
        g_strv_builder_add(line, *word);
    return g_strv_builder_end(line);
}
