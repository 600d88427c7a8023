#include "frontend/destination.h"

#include "common/error.h"
#include "frontend/say.h"
#include "report/xml.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(GError **error, const char *path, const char *reason)
{
    return psc_fail(error, "cannot write the report to %s: %s", path, reason);
}

/* Only a real file tells: access() says yes to root in /proc, and knows of no quota. */
static bool check_folder(const char *folder, const char *shown, GError **error)
{
    g_autofree char *probe = g_build_filename(folder, ".psc-XXXXXX", NULL);
    int descriptor = g_mkstemp(probe);

    if (descriptor < 0)
        return refuse(error, shown, g_strerror(errno));
    unlink(probe);
    close(descriptor);
    return true;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_used_by(char *const *line, const struct stat *file)
{
    struct stat other;

    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fstat(stream, &other) == 0 && is_same_file(file, &other))
            return true;
    for (; *line; line++)
        if (stat(*line, &other) == 0 && is_same_file(file, &other))
            return true;
    return false;
}

/* The folder of the file that the path leads to, which need not exist. Links have no loop. */
static char *final_folder(const char *path)
{
    char *current = g_strdup(path);

    for (;;) {
        g_autofree char *folder = g_path_get_dirname(current);
        g_autofree char *target = g_file_read_link(current, NULL);

        g_free(current);
        if (!target)
            return g_steal_pointer(&folder);
        current = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
    }
}

bool psc_destination_check(const char *propfile, char *const *line, GError **error)
{
    struct stat file;

    if (!propfile)
        return check_folder(".", "the working folder (--propfile names another place)", error);
    if (stat(propfile, &file) == 0) {
        if (S_ISDIR(file.st_mode))
            return refuse(error, propfile, g_strerror(EISDIR));
        if (access(propfile, W_OK) < 0)
            return refuse(error, propfile, g_strerror(errno));
        if (!S_ISREG(file.st_mode))
            return true;
        if (is_used_by(line, &file))
            return refuse(error, propfile, "the launch line uses that file");
    } else if (errno != ENOENT) {
        return refuse(error, propfile, g_strerror(errno));
    }
    g_autofree char *folder = final_folder(propfile);
    return check_folder(folder, propfile, error);
}

/* Creates an empty file, so that a run with the same pid on another host takes another name. */
static char *claim_default_name(const char *folder, const char *strategy, pid_t frontend,
                                GError **error)
{
    for (int attempt = 1;; attempt++) {
        g_autofree char *suffix = attempt == 1 ? g_strdup("") : g_strdup_printf("_%d", attempt);
        g_autofree char *name =
            g_strdup_printf("properties_%s_%d%s.psc", strategy, (int)frontend, suffix);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (descriptor >= 0) {
            close(descriptor);
            return g_steal_pointer(&path);
        }
        if (errno != EEXIST) {
            refuse(error, path, g_strerror(errno));
            return NULL;
        }
    }
}

static char *save_in_folder(const struct psc_report *report, const char *folder, pid_t frontend,
                            GError **error)
{
    g_autofree char *path = claim_default_name(folder, report->run.strategy, frontend, error);

    if (path && psc_report_save(report, path, error))
        return g_steal_pointer(&path);
    if (path)
        unlink(path);
    return NULL;
}

char *psc_destination_try(const struct psc_report *report, const char *propfile, pid_t frontend,
                          GError **error)
{
    if (!propfile)
        return save_in_folder(report, "", frontend, error);
    return psc_report_save(report, propfile, error) ? g_strdup(propfile) : NULL;
}

char *psc_destination_save(const struct psc_report *report, const char *propfile)
{
    const char *fallbacks[] = {"", g_get_tmp_dir()};
    g_autoptr(GError) error = NULL;
    char *path = psc_destination_try(report, propfile, getpid(), &error);

    for (size_t next = propfile ? 0 : 1; !path; next++) {
        psc_say("%s", error->message);
        g_clear_error(&error);
        if (next == G_N_ELEMENTS(fallbacks))
            break;
        path = save_in_folder(report, fallbacks[next], getpid(), &error);
    }
    return path;
}
