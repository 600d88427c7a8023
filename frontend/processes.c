#include "frontend/processes.h"

#include <string.h>

/* Fields of /proc/PID/stat, counted from the state, which follows the name. */
enum {
    FIELD_PARENT = 1,
    FIELD_GROUP = 2,
    FIELD_IGNORED_SIGNALS = 30,
};

static bool read_process(const char *pid, struct psc_process *process)
{
    g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    /* The name may hold spaces and brackets. */
    const char *name_end = g_strrstr(text, ") ");
    if (!name_end)
        return false;
    g_auto(GStrv) fields = g_strsplit(name_end + strlen(") "), " ", -1);
    if (g_strv_length(fields) <= FIELD_IGNORED_SIGNALS)
        return false;
    process->pid = (pid_t)g_ascii_strtoll(pid, NULL, 10);
    process->parent = (pid_t)g_ascii_strtoll(fields[FIELD_PARENT], NULL, 10);
    process->group = (pid_t)g_ascii_strtoll(fields[FIELD_GROUP], NULL, 10);
    process->ignored_signals = g_ascii_strtoull(fields[FIELD_IGNORED_SIGNALS], NULL, 10);
    return true;
}

static GArray *list_processes(void)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(struct psc_process));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        struct psc_process process;

        if (g_ascii_isdigit(name[0]) && read_process(name, &process))
            g_array_append_val(processes, process);
    }
    return processes;
}

static void move_children(GArray *from, pid_t parent, GArray *to)
{
    for (guint i = from->len; i-- > 0;) {
        if (g_array_index(from, struct psc_process, i).parent != parent)
            continue;
        g_array_append_val(to, g_array_index(from, struct psc_process, i));
        g_array_remove_index_fast(from, i);
    }
}

GArray *psc_list_descendants(pid_t ancestor)
{
    g_autoptr(GArray) others = list_processes();
    GArray *descendants = g_array_new(FALSE, FALSE, sizeof(struct psc_process));

    move_children(others, ancestor, descendants);
    for (guint i = 0; i < descendants->len; i++)
        move_children(others, g_array_index(descendants, struct psc_process, i).pid, descendants);
    return descendants;
}

bool psc_process_ignores(const struct psc_process *process, int signal_number)
{
    return (process->ignored_signals >> (signal_number - 1)) & 1;
}
