/* A library whose constructor waits for a team, while dlopen holds the loader's lock. The second
 * thread is the first to call the runtime from HELPER, another library. */
#include <omp.h>
#include <stdio.h>

void count(int *counter);

#ifdef HELPER
void count(int *counter)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp critical
    ++*counter;
    omp_unset_lock(&lock);
}
#else
static __attribute__((constructor)) void start(void)
{
    static int counter;

#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            count(&counter);
#pragma omp barrier
#pragma omp atomic
        counter += omp_get_num_threads();
    }
    printf("counted %d\n", counter);
}
#endif
