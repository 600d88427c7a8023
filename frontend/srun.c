/* Stands in for srun on the PATH of a launch script, whose words the frontend cannot change:
 * extends the export list, and becomes the real srun. */
#include "frontend/command.h"
#include "frontend/say.h"
#include "frontend/srun_export.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_this_program(const char *path)
{
    struct stat self;
    struct stat other;

    return stat("/proc/self/exe", &self) == 0 && stat(path, &other) == 0 &&
           self.st_dev == other.st_dev && self.st_ino == other.st_ino;
}

/* Only one after us on PATH, so that a wrapper before us and we never call each other. */
static char *find_real_srun(void)
{
    const char *path = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    char *found = NULL;

    for (char **folder = folders; *folder; folder++) {
        g_autofree char *srun = g_build_filename(**folder ? *folder : ".", "srun", NULL);

        if (is_this_program(srun))
            g_clear_pointer(&found, g_free);
        else if (!found && access(srun, X_OK) == 0)
            found = g_steal_pointer(&srun);
    }
    return found;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : *argv);
    g_autofree char *monitor = g_canonicalize_filename("../libpsc_monitor.so", folder);
    g_autofree char *srun = find_real_srun();
    g_auto(GStrv) line = g_strdupv(argv);
    g_auto(GStrv) environment = psc_srun_export(monitor, line, g_get_environ());

    if (srun)
        execve(srun, line, environment);
    g_unsetenv("PATH"); /* or we would be found, and taken for a broken script */
    psc_command_fail(&error, srun ? srun : "srun", srun ? errno : ENOENT);
    psc_say("%s", error->message);
    return psc_command_status(error);
}
