/* usage: unusual league|helpers|crowd. Teams of kinds that are not measured, and no serial code. */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    NAP_MICROSECONDS = 100000,
    CROWD = 1025,
};

static void nap_together(int threads, unsigned microseconds)
{
#pragma omp parallel num_threads(threads)
    usleep(microseconds);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    nap_together(2, 0);
    if (strcmp(argv[1], "league") == 0) {
#pragma omp teams num_teams(2)
        usleep(NAP_MICROSECONDS);
    } else if (strcmp(argv[1], "helpers") == 0) {
#pragma omp target nowait
        argc++;
#pragma omp taskwait
    } else {
        nap_together(CROWD, NAP_MICROSECONDS);
    }
    nap_together(2, NAP_MICROSECONDS);
    puts("done");
}
