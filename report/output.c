/* The static functions return 0 or an errno value. */
#include "report/output.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
};

struct content {
    const struct psc_report *report;
    psc_printer *print;
};

/* Closes fd. */
static int fill(int fd, const struct content *content, bool sync)
{
    FILE *stream = fdopen(fd, "w");
    int failure = errno;

    if (!stream) {
        close(fd);
        return failure;
    }
    content->print(content->report, stream);
    failure = fflush(stream) != 0 || ferror(stream) || (sync && fsync(fd) != 0) ? errno : 0;
    return fclose(stream) != 0 && !failure ? errno : failure;
}

static int write_in_place(const char *path, const struct content *content)
{
    /* Opening a pipe that nobody reads must fail, not hang. Writing then blocks as usual. */
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0)
        return errno;
    fcntl(fd, F_SETFL, O_APPEND);
    return fill(fd, content, false);
}

/* `old` is the file to replace, or NULL. */
static int write_and_rename(const char *path, const struct stat *old, const struct content *content)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".psc-XXXXXX", NULL);

    if (old && access(path, W_OK) != 0)
        return errno;
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    if (old)
        fchmod(fd, old->st_mode & 0777); /* some file systems have no modes */
    /* Waiting for the disk pays only where a crash could cost an earlier report. */
    int failure = fill(fd, content, old && old->st_size > 0);
    if (!failure && rename(draft, path) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

/* A link such as /proc/self/fd/1, where /dev/stdout leads, stands for a file that is open. */
static bool is_descriptor_link(const char *path)
{
    struct stat link;
    struct stat proc;

    return lstat(path, &link) == 0 && stat("/proc/self", &proc) == 0 && link.st_dev == proc.st_dev;
}

/* The name that the path's links lead to, which need not exist. NULL for an open file. */
static char *follow_links(const char *start)
{
    g_autofree char *path = g_strdup(start);

    for (int links = 0; links < MAX_LINKS; links++) {
        g_autofree char *target = g_file_read_link(path, NULL);
        if (!target)
            break;
        if (is_descriptor_link(path))
            return NULL;
        g_autofree char *folder = g_path_get_dirname(path);
        g_free(path);
        path = g_build_filename(g_path_is_absolute(target) ? "/" : folder, target, NULL);
    }
    return g_steal_pointer(&path);
}

static int write_to(const char *path, const struct content *content)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;

    if (!exists && errno != ENOENT)
        return errno;
    g_autofree char *target = follow_links(path);
    if (!target || (exists && !S_ISREG(old.st_mode)))
        return write_in_place(path, content);
    return write_and_rename(target, exists ? &old : NULL, content);
}

bool psc_report_can_rewrite(const char *path)
{
    struct stat file;
    g_autofree char *target = follow_links(path);

    return target && (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

bool psc_report_write(const struct psc_report *report, psc_printer *print, const char *path,
                      GError **error)
{
    int failure = write_to(path, &(struct content){report, print});

    return !failure || psc_fail(error, "cannot write %s: %s", path,
                                failure == ENXIO ? "nothing reads from it" : g_strerror(failure));
}
