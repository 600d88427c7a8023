#include "frontend/keeper.h"

#include "frontend/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* From the frontend; its value is the signal that the frontend got. */
#define REQUEST SIGRTMIN
#define NEVER G_MAXINT64

static const int passed_signals[] = PSC_PASSED_SIGNALS;

struct keeper {
    const struct psc_line *line;
    pid_t frontend;
    pid_t head; /* the line's first process; 0 once it is reaped */
    pid_t head_group;
    bool has_children;
    bool head_stopped, suspend_asked, frontend_stopped;
    int last_signal;
    bool last_reached_group;
    struct psc_ending ending;
};

static gint64 seconds_from_now(double seconds)
{
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

static bool take_pending(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == number;
}

static void record_signal(struct keeper *keeper, int number, bool reached_group)
{
    bool asks_to_end = number != SIGUSR1 && number != SIGUSR2;

    keeper->last_signal = number;
    keeper->last_reached_group = reached_group;
    if (asks_to_end && !sigismember(&keeper->line->inheritance->ignored, number))
        keeper->ending.interruption = number;
}

static void pass_signal(struct keeper *keeper, int number)
{
    /* A head such as timeout(1) moves to a group of its own, which the terminal does not reach. */
    bool reached_group = take_pending(number) && getpgid(keeper->head) == getpgrp();

    if (!reached_group)
        kill(keeper->head, number);
    record_signal(keeper, number, reached_group);
}

static void mirror_stop(struct keeper *keeper)
{
    bool stop = keeper->suspend_asked && keeper->head_stopped;

    if (stop == keeper->frontend_stopped || getppid() != keeper->frontend)
        return;
    kill(keeper->frontend, stop ? SIGSTOP : SIGCONT);
    keeper->frontend_stopped = stop;
    keeper->suspend_asked = stop;
}

static void record_head_status(struct keeper *keeper, int status)
{
    keeper->head_stopped = WIFSTOPPED(status);
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
        keeper->head = 0;
        keeper->ending.wait_status = status;
    }
    mirror_stop(keeper);
}

static void reap_children(struct keeper *keeper)
{
    int status;
    pid_t pid;

    if (keeper->head)
        keeper->head_group = getpgid(keeper->head);
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0)
        if (pid == keeper->head)
            record_head_status(keeper, status);
    keeper->has_children = pid == 0;
}

static void handle_request(struct keeper *keeper, int number)
{
    if (number != SIGTSTP) {
        pass_signal(keeper, number);
        return;
    }
    /* It asks, so it runs, even if we missed that it was continued. */
    keeper->frontend_stopped = false;
    keeper->suspend_asked = true;
    mirror_stop(keeper);
}

/* Handles one event. False once the deadline has passed. */
static bool serve(struct keeper *keeper, gint64 deadline)
{
    gint64 left = deadline - g_get_monotonic_time();
    struct timespec timeout = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
    siginfo_t event;
    sigset_t awaited;

    if (left <= 0)
        return false;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, REQUEST);
    int number = sigtimedwait(&awaited, &event, deadline == NEVER ? NULL : &timeout);
    if (number == REQUEST && event.si_code == SI_QUEUE && keeper->head)
        handle_request(keeper, event.si_value.sival_int);
    else
        reap_children(keeper);
    return true;
}

static void signal_descendants(int number)
{
    g_autoptr(GArray) descendants = psc_list_descendants(getpid());

    for (guint i = 0; i < descendants->len; i++)
        kill(g_array_index(descendants, struct psc_process, i).pid, number);
}

static void end_line(struct keeper *keeper)
{
    gint64 deadline = seconds_from_now(PSC_GRACE_SECONDS);

    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    while (keeper->has_children && serve(keeper, deadline))
        ;
    /* Repeated, since a process may fork between the listing and its end. */
    deadline = seconds_from_now(PSC_GRACE_SECONDS);
    while (keeper->has_children) {
        signal_descendants(SIGKILL);
        if (!serve(keeper, deadline))
            break;
    }
}

/* Sends a signal, which may be 0, to what the head left in its group, and says whether there is
 * any. Processes that ignore the last signal, or that detached, chose to outlive it. */
static bool signal_leftovers(const struct keeper *keeper, int number)
{
    g_autoptr(GArray) descendants = psc_list_descendants(getpid());
    bool found = false;

    for (guint i = 0; i < descendants->len; i++) {
        const struct psc_process *process = &g_array_index(descendants, struct psc_process, i);

        if (process->group == keeper->head_group &&
            !psc_process_ignores(process, keeper->last_signal))
            found |= kill(process->pid, number) == 0;
    }
    return found;
}

/* A wrapper script dies of a signal at once, and its mpirun needs the signal too, and some time. */
static void follow_up_signal(struct keeper *keeper)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        if (take_pending(passed_signals[i]))
            record_signal(keeper, passed_signals[i], keeper->head_group == getpgrp());

    int status = keeper->ending.wait_status;
    bool died_of_it = WIFSIGNALED(status) && WTERMSIG(status) == keeper->last_signal;
    if (!keeper->has_children || !(died_of_it || keeper->ending.interruption))
        return;
    if (died_of_it && !keeper->last_reached_group)
        signal_leftovers(keeper, keeper->last_signal);
    gint64 deadline = seconds_from_now(PSC_GRACE_SECONDS);
    while (signal_leftovers(keeper, 0) && serve(keeper, deadline))
        ;
}

static void watch_line(struct keeper *keeper)
{
    double limit = keeper->line->time_limit;
    gint64 deadline = limit > 0 ? seconds_from_now(limit) : NEVER;

    while (keeper->head && serve(keeper, deadline))
        ;
    reap_children(keeper);
    keeper->ending.timed_out = keeper->head != 0;
    if (keeper->ending.timed_out)
        end_line(keeper);
    else
        follow_up_signal(keeper);
}

G_GNUC_NORETURN static void become_head(const struct psc_line *line, int failure_descriptor)
{
    psc_inheritance_restore(line->inheritance);
    execvpe(line->arguments[0], line->arguments, line->environment);
    int failure = errno;
    _exit(write(failure_descriptor, &failure, sizeof failure) < 0);
}

/* Returns 0 or an errno. */
static int start_head(struct keeper *keeper)
{
    int failures[2];
    int failure = 0;

    if (pipe2(failures, O_CLOEXEC) < 0)
        return errno;
    /* The head misses what the group got before now, so the frontend has to pass that on. */
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        take_pending(passed_signals[i]);
    keeper->head = fork();
    if (keeper->head < 0)
        return errno;
    if (keeper->head == 0)
        become_head(keeper->line, failures[1]);
    keeper->has_children = true;
    close(failures[1]);
    if (read(failures[0], &failure, sizeof failure) > 0)
        waitpid(keeper->head, NULL, 0);
    return failure;
}

/* Under the frontend's name, `pkill psc_frontend` would look like a signal to the group. */
static void take_own_name(void)
{
    static const char name[] = "psc_keeper";
    size_t room = strlen(program_invocation_name);

    prctl(PR_SET_NAME, name);
    memset(program_invocation_name, 0, room);
    g_strlcpy(program_invocation_name, name, room + 1);
}

G_GNUC_NORETURN static void become_keeper(const struct psc_line *line, int ending_descriptor)
{
    struct keeper keeper = {.line = line, .frontend = getppid(), .ending.known = true};
    gint64 start = g_get_monotonic_time();

    take_own_name();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keeper.ending.start_error = start_head(&keeper);
    psc_close_descriptors_except(ending_descriptor);
    if (!keeper.ending.start_error)
        watch_line(&keeper);
    keeper.ending.wall_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    _exit(write(ending_descriptor, &keeper.ending, sizeof keeper.ending) < 0);
}

pid_t psc_keeper_start(const struct psc_line *line, int ending_descriptor)
{
    pid_t keeper = psc_fork_unsignalled();

    if (keeper == 0)
        become_keeper(line, ending_descriptor);
    return keeper;
}

void psc_keeper_pass(pid_t keeper, int signal_number)
{
    sigqueue(keeper, REQUEST, (union sigval){.sival_int = signal_number});
}

void psc_keeper_suspend(pid_t keeper)
{
    psc_keeper_pass(keeper, SIGTSTP);
}
