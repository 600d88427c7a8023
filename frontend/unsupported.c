#include "frontend/unsupported.h"

#include "common/error.h"

#include <string.h>

struct family {
    bool refused;
    const char *reason;
    const char *const *names;
};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct family families[] = {
    {false, "psc needs no registry and no fixed port",
     NAMES("registry", "port", "appname", "name")},
    {false, "psc needs no SIR file; it reads the program's debug information", NAMES("sir")},
    {false, "psc has no start-up limit; --time-limit ends a run", NAMES("timeout")},
    {false, "--explain shows the steps of the search",
     NAMES("debug", "selective-debug", "info", "selective-info")},

    {true, "psc finds bottlenecks and does not tune programs",
     NAMES("tune", "cfs-config", "config-file", "input-desc", "uninstrumented")},
    {true, "every report says how its findings develop over the run", NAMES("duration")},
    {true, "this version measures one run that it launches",
     NAMES("attach", "probe", "trace", "repeat")},
    {true, "psc needs no instrumented build",
     NAMES("make", "inst", "psc-inst-config", "inst-folder", "src-folder", "srcrev")},
    {true, "psc starts and places its agents itself",
     NAMES("masterhost", "hlagenthosts", "nodeagenthosts", "agenthostfile", "maxthreads", "manual",
           "starter", "bg-mode")},
    {true, "psc has nothing like this option of Periscope",
     NAMES("property", "statemachine-trace", "threads", "with-deviation-control")},
};

static gboolean on_option(const char *option, const char *value G_GNUC_UNUSED, void *notes,
                          GError **error)
{
    const struct family *family = families;

    while (!g_strv_contains(family->names, option + strlen("--")))
        family++;
    if (family->refused)
        return psc_fail(error, "%s is not supported: %s", option, family->reason);
    g_ptr_array_add(notes, g_strdup_printf("%s is ignored: %s", option, family->reason));
    return TRUE;
}

GOptionGroup *psc_unsupported_options(GPtrArray *notes)
{
    GOptionGroup *group = g_option_group_new("unsupported", "", "", notes, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        int flags = G_OPTION_FLAG_HIDDEN | G_OPTION_FLAG_FILENAME;

        if (families[i].refused)
            flags |= G_OPTION_FLAG_OPTIONAL_ARG;
        for (const char *const *name = families[i].names; *name; name++) {
            const GOptionEntry entries[] = {
                {*name, 0, flags, G_OPTION_ARG_CALLBACK, (void *)on_option, NULL, NULL},
                {0},
            };
            g_option_group_add_entries(group, entries);
        }
    }
    return group;
}
