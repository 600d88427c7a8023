#include "frontend/preload.h"

#include "common/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

char *psc_private_file(const char *name, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);

    if (!program)
        return NULL;
    g_autofree char *relative = g_build_filename("..", "..", "lib", "psc", name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, program);
    if (access(path, R_OK) == 0)
        return g_steal_pointer(&path);
    psc_fail(error, "the installation is incomplete: %s: %s", path, g_strerror(errno));
    return NULL;
}

/* LD_PRELOAD splits at spaces and colons, LD_LIBRARY_PATH at colons and semicolons. */
bool psc_preload_check(const char *library, GError **error)
{
    if (strchr(library, ':') || (strchr(library, ' ') && strchr(library, ';')))
        return psc_fail(error, "cannot preload %s: move psc to a path without ':' or ';'", library);
    return true;
}

/* An empty entry would put the working folder on the library path. */
static char **join(char **environment, const char *name, const char *first, const char *second)
{
    bool has_both = first && *first && second && *second;
    g_autofree char *value =
        g_strconcat(first ? first : "", has_both ? ":" : "", second ? second : "", NULL);

    return g_environ_setenv(environment, name, value, TRUE);
}

static char **prepend(char **environment, const char *name, const char *entry)
{
    return join(environment, name, entry, g_environ_getenv(environment, name));
}

char **psc_preload_environment(const char *library, char **environment)
{
    /* AddressSanitizer refuses to start a program in which another library comes first. */
    environment = join(environment, "ASAN_OPTIONS", g_environ_getenv(environment, "ASAN_OPTIONS"),
                       "verify_asan_link_order=0");
    if (!strchr(library, ' '))
        return prepend(environment, "LD_PRELOAD", library);

    g_autofree char *folder = g_path_get_dirname(library);
    g_autofree char *name = g_path_get_basename(library);
    return prepend(prepend(environment, "LD_LIBRARY_PATH", folder), "LD_PRELOAD", name);
}
