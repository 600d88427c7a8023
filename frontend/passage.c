#include "frontend/passage.h"

#include "frontend/fork_agent.h"
#include "frontend/preload.h"
#include "frontend/srun_export.h"

/* Where there is no srun, a script that looks for one must not find ours. */
static char **put_stand_in_on_path(char **environment)
{
    const char *path = g_environ_getenv(environment, "PATH");
    g_autofree char *srun = g_find_program_in_path("srun");
    g_autofree char *folder = psc_private_file("slurm", NULL);

    if (!path || !srun || !folder)
        return environment;
    g_autofree char *longer = g_strjoin(":", folder, path, NULL);
    return g_environ_setenv(environment, "PATH", longer, true);
}

/* Hydra needs no help: it passes on the whole environment. */
char **psc_passage_prepare(const char *monitor, const struct psc_reach *reach, char **line,
                           char **environment)
{
    environment = psc_srun_export(monitor, line, psc_preload_environment(monitor, environment));
    if (reach->srun_in_script)
        environment = put_stand_in_on_path(environment);
    return reach->other_hosts ? psc_fork_agent_add(monitor, line, environment) : environment;
}
