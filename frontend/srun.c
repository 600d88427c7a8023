/* Stands in for srun on the PATH of a launch script, whose words the frontend cannot change:
 * extends the export list, and becomes the real srun. */
#include "frontend/command.h"
#include "frontend/say.h"
#include "frontend/srun_export.h"

#include <errno.h>
#include <unistd.h>

/* Only a folder after ours, so that two stand-ins never call each other. */
static char *find_real_srun(const char *own_folder)
{
    const char *path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    char **first = folders;

    for (char **folder = folders; *folder; folder++)
        if (g_str_equal(*folder, own_folder))
            first = folder + 1;
    for (char **folder = first; *folder; folder++) {
        g_autofree char *srun = g_build_filename(**folder ? *folder : ".", "srun", NULL);

        if (access(srun, X_OK) == 0)
            return g_steal_pointer(&srun);
    }
    return NULL;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : *argv);
    g_autofree char *monitor = g_canonicalize_filename("../libpsc_monitor.so", folder);
    g_autofree char *srun = find_real_srun(folder);
    g_auto(GStrv) line = g_strdupv(argv);
    g_auto(GStrv) environment = psc_srun_export(monitor, line, g_get_environ());

    if (srun)
        execve(srun, line, environment);
    g_unsetenv("PATH"); /* or we would be found, and taken for a broken script */
    psc_command_fail(&error, srun ? srun : "srun", srun ? errno : ENOENT);
    psc_say("%s", error->message);
    return psc_command_status(error);
}
