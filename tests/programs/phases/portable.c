/* A marked OpenMP program in what C89 and C++ have in common. */
#include <errno.h>
#include <psc.h>
#include <stdio.h>

int main(void)
{
    int step, threads = 0, kept_errno = 1;

    for (step = 0; step < 7; step++) {
        errno = EDOM;
        psc_phase_begin("step");
        psc_region_begin("count");
        kept_errno &= errno == EDOM;
#pragma omp parallel num_threads(2) reduction(+ : threads)
        threads++;
        errno = EDOM;
        psc_region_end("count");
        psc_phase_end("step");
        kept_errno &= errno == EDOM;
    }
    printf("%d threads, errno %s\n", threads, kept_errno ? "kept" : "changed");
    return 0;
}
