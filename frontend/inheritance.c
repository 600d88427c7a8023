#include "frontend/inheritance.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

GArray *psc_list_descriptors(void)
{
    GArray *descriptors = g_array_new(FALSE, FALSE, sizeof(int));
    DIR *folder = opendir("/proc/self/fd");

    if (!folder)
        return descriptors;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = (int)g_ascii_strtoll(entry->d_name, NULL, 10);

        if (entry->d_name[0] != '.' && descriptor != dirfd(folder))
            g_array_append_val(descriptors, descriptor);
    }
    closedir(folder);
    return descriptors;
}

static void list_ignored_signals(sigset_t *ignored)
{
    sigemptyset(ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(ignored, number);
    }
}

/* With standard error closed, a socket would get its number, and our messages. */
static void occupy_standard_descriptors(void)
{
    int descriptor;

    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

void psc_inheritance_take(struct psc_inheritance *inheritance)
{
    sigset_t none;

    inheritance->descriptors = psc_list_descriptors();
    list_ignored_signals(&inheritance->ignored);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, &inheritance->blocked);

    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    occupy_standard_descriptors();
}

void psc_inheritance_clear(struct psc_inheritance *inheritance)
{
    g_clear_pointer(&inheritance->descriptors, g_array_unref);
}

static bool is_inherited(const struct psc_inheritance *inheritance, int descriptor)
{
    for (guint i = 0; i < inheritance->descriptors->len; i++)
        if (g_array_index(inheritance->descriptors, int, i) == descriptor)
            return true;
    return false;
}

void psc_inheritance_restore(const struct psc_inheritance *inheritance)
{
    g_autoptr(GArray) descriptors = psc_list_descriptors();

    for (guint i = 0; i < descriptors->len; i++) {
        int descriptor = g_array_index(descriptors, int, i);

        if (!is_inherited(inheritance, descriptor))
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&inheritance->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
}

pid_t psc_fork_unsignalled(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child != 0)
        sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

void psc_close_descriptors_except(int kept)
{
    g_autoptr(GArray) descriptors = psc_list_descriptors();

    for (guint i = 0; i < descriptors->len; i++)
        if (g_array_index(descriptors, int, i) != kept)
            close(g_array_index(descriptors, int, i));
}
