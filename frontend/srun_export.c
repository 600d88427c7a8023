#include "frontend/srun_export.h"

#include "frontend/launcher.h"
#include "frontend/preload.h"
#include "proto/join.h"

#include <string.h>

/* A variable that the list takes from srun's environment has the monitor in it already. */
static void append_preload(GString *list, const char *monitor, char **items, bool exports_all)
{
    g_auto(GStrv) preloaded = psc_preload_environment(monitor, g_strdupv(items));

    for (char **item = preloaded; *item; item++) {
        g_autofree char *name = g_strndup(*item, strcspn(*item, "="));
        bool is_inherited = g_strv_contains((const char *const *)items, name) ||
                            (exports_all && !g_environ_getenv(items, name));

        if (!is_inherited && !g_strv_contains((const char *const *)items, *item))
            g_string_append_printf(list, ",%s", strchr(*item, ',') ? name : *item);
    }
}

static char *extend(const char *given, const char *monitor)
{
    bool exports_all = psc_word_matches(given, "(?i)(^|,)ALL(,|$)");
    GString *list = g_string_new(psc_word_matches(given, "(?i)^(NONE|NIL)$") ? "" : given);
    g_auto(GStrv) items = g_strsplit(list->str, ",", -1);

    if (strstr(given, PSC_RUN_VARIABLE))
        return g_string_free(list, false);
    if (!exports_all)
        g_string_append_printf(list, "%s" PSC_RUN_VARIABLE "," PSC_KEY_VARIABLE,
                               list->len ? "," : "");
    append_preload(list, monitor, items, exports_all);
    return g_string_free(list, false);
}

static void extend_options(char **srun, const char *monitor)
{
    g_autoptr(GArray) options = psc_launcher_options(srun);

    for (guint i = 0; i < options->len; i++) {
        char **option = srun + g_array_index(options, guint, i);

        if (!psc_word_matches(*option, "^--export(=|$)") || !*psc_option_value(option))
            continue;
        bool is_joined = strchr(*option, '=');
        g_autofree char *list = extend(psc_option_value(option), monitor);
        g_free(option[!is_joined]);
        option[!is_joined] = g_strconcat(is_joined ? "--export=" : "", list, NULL);
    }
}

char **psc_srun_export(const char *monitor, char **line, char **environment)
{
    static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};

    while (*line && !psc_is_srun(*line))
        line++;
    if (*line)
        extend_options(line, monitor);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *given = g_environ_getenv(environment, variables[i]);
        g_autofree char *list = given && *given ? extend(given, monitor) : NULL;

        if (list)
            environment = g_environ_setenv(environment, variables[i], list, true);
    }
    return environment;
}
