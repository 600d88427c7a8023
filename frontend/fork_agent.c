#include "frontend/fork_agent.h"

#include "frontend/launcher.h"
#include "frontend/preload.h"
#include "frontend/reach.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define PARAMETER "orte_fork_agent"
#define SCRIPT_VARIABLE "OMPI_PSC_START"

/* No file of ours, which a host may lack. Open MPI splits this at spaces, and sends it in double
 * quotes through any number of remote shells: hence the tabs, and a dollar that they leave alone.
 * The options keep bash from reading start-up files and functions. */
static const char agent[] = "/bin/bash --norc -pc eval\teval\t'$'" SCRIPT_VARIABLE " psc";

/* The agent expands this unquoted, so it has no wildcards. It finds the program as Open MPI does.
 */
static const char script[] =
    "if test -r \"$OMPI_PSC_MONITOR\" && "
    "test \":$LD_PRELOAD:\" = \":${LD_PRELOAD/\"$OMPI_PSC_LD_PRELOAD\"}:\"; then "
    "export LD_PRELOAD=\"$OMPI_PSC_LD_PRELOAD${LD_PRELOAD:+:$LD_PRELOAD}\" "
    "ASAN_OPTIONS=\"${ASAN_OPTIONS:+$ASAN_OPTIONS:}$OMPI_PSC_ASAN_OPTIONS\"; "
    "test -z \"$OMPI_PSC_LD_LIBRARY_PATH\" || export "
    "LD_LIBRARY_PATH=\"$OMPI_PSC_LD_LIBRARY_PATH${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"; fi; "
    "set -- \"$(PATH=\"${OMPI_exec_path:+$OMPI_exec_path:}$PATH:.\" type -P -- \"$1\")\" \"$@\"; "
    "exec -a \"$2\" -- \"${1:-$2}\" \"${@:3}\"";

static char *setting_in_file(const char *path)
{
    g_autofree char *text = psc_read_small_file(path);
    g_autoptr(GRegex) regex = g_regex_new("^[ \t]*" PARAMETER "[ \t]*=[ \t]*(.*\\S)",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *default_parameter_files(char *const *line)
{
    g_autofree char *found = g_find_program_in_path(psc_is_mpirun(*line) ? *line : "mpirun");
    g_autofree char *mpirun = found ? realpath(found, NULL) : NULL;
    g_autofree char *etc = g_canonicalize_filename("../../etc", mpirun ? mpirun : "/");

    return g_strdup_printf(
        "%s/.openmpi/mca-params.conf,%s/openmpi-mca-params.conf,%s", g_get_home_dir(), etc,
        g_str_equal(etc, "/usr/etc") ? "/etc/openmpi/openmpi-mca-params.conf" : "");
}

/* Our variable would hide a setting in a parameter file. */
static char *users_agent(char *const *line, char **environment)
{
    const char *set = g_environ_getenv(environment, "OMPI_MCA_" PARAMETER);
    const char *chosen = g_environ_getenv(environment, "OMPI_MCA_mca_base_param_files");
    g_autofree char *list = chosen ? g_strdup(chosen) : default_parameter_files(line);
    g_auto(GStrv) files = g_strsplit_set(list, ",:", -1);
    char *found = g_strdup(set);

    for (char **file = files; *file && !found; file++)
        found = setting_in_file(*file);
    return found;
}

/* Open MPI takes the login shell here for that of the other hosts, and so do we. */
static bool login_shell_keeps_agent(void)
{
    const struct passwd *user = getpwuid(getuid());

    return !user || !psc_word_matches(user->pw_shell, "(csh|fish)$");
}

static char **describe_preload(const char *monitor, char **environment)
{
    g_auto(GStrv) additions = psc_preload_environment(monitor, NULL);

    for (char **addition = additions; *addition; addition++) {
        g_auto(GStrv) parts = g_strsplit(*addition, "=", 2);
        g_autofree char *name = g_strconcat("OMPI_PSC_", parts[0], NULL);

        environment = g_environ_setenv(environment, name, parts[1], true);
    }
    environment = g_environ_setenv(environment, "OMPI_PSC_MONITOR", monitor, true);
    return g_environ_setenv(environment, SCRIPT_VARIABLE, script, true);
}

char **psc_fork_agent_add(const char *monitor, char **line, char **environment)
{
    /* The list that --tune fills. Unlike mca_base_env_list, it can be combined with -x. */
    if (!login_shell_keeps_agent())
        return g_environ_setenv(environment, "OMPI_MCA_mca_base_env_list_internal", "LD_PRELOAD",
                                false);

    g_autofree char *theirs = users_agent(line, environment);
    g_autofree char *both = g_strjoin(" ", agent, theirs, NULL);
    for (char **word = line; word[0] && word[1] && word[2]; word++) {
        if (psc_word_matches(word[0], "^--?g?mca$") && g_str_equal(word[1], PARAMETER)) {
            g_autofree char *typed = word[2];
            word[2] = g_strjoin(" ", agent, typed, NULL);
        }
    }
    environment = g_environ_setenv(environment, "OMPI_MCA_" PARAMETER, both, true);
    return describe_preload(monitor, environment);
}
