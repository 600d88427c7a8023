/* Prints "ready", then the number of each signal that it gets, and ends after SIGUSR2. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    const int logged[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGTERM};
    sigset_t set;
    int number = 0;

    sigemptyset(&set);
    for (size_t i = 0; i < sizeof logged / sizeof *logged; i++)
        sigaddset(&set, logged[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (number != SIGUSR2 && sigwait(&set, &number) == 0)
        printf("signal %d\n", number);
    return 0;
}
