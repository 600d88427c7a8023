/* Runs its directives in the order in which they stand. Each says what should be found there, and
 * in which function. Also valid C++. */

#ifdef __cplusplus
extern "C" void work(int amount);
#else
void work(int amount);
#endif

static __attribute__((noinline)) void constructs(int count)
{
#pragma omp parallel // => omp parallel in constructs
    {
        work(1);
#pragma omp single // => omp single in constructs
        work(2);
        work(3);
#pragma omp for // => omp for in constructs
        for (int i = 0; i < count; i++) {
            work(i + '}');
            work(sizeof "}"); /* } */
        }
        work(5);
#pragma omp barrier // => omp barrier in constructs
        work(6);
#pragma omp for schedule(dynamic) // => omp for in constructs
        for (int i = 0; i < count; i++)
            work(i);
#pragma omp sections // => omp sections in constructs
        {
#pragma omp section
            work(7);
#pragma omp section
            work(8);
        }
#pragma omp critical // => omp critical in constructs
        work(9);
#pragma omp single nowait // => omp single in constructs
        work(10);
#pragma omp single // => omp single in constructs
        {
            work(11);
            work(12);
        }
#pragma omp task // => omp task in constructs
        work(count);
#pragma omp for ordered schedule(dynamic) // => omp for in constructs
        for (int i = 0; i < count; i++) {
            work(i);
#pragma omp ordered // => omp ordered in constructs
            work(13);
        }
        work(14);
    }
}

/* Ends in a tail call. */
static __attribute__((noinline)) void orphans(int count)
{
#pragma omp for // => omp for in orphans
    for (int i = 0; i < count; i++)
        work(i);
#pragma omp for // => omp for in orphans
    for (int i = 0; i < count; i++)
        if (i % 2)
            work(15);
        else
            work(i + 1);
#pragma omp single // => omp single in orphans
    work(16);
#pragma omp barrier // => omp barrier in orphans
#pragma omp single  // => omp single in orphans
    work(17);
#pragma omp sections // => omp sections in orphans
    {
#pragma omp section
        work(18);
#pragma omp section
        work(19);
#pragma omp section
        work(20);
#pragma omp section
        work(21);
#pragma omp section
        work(22);
#pragma omp section
        work(23);
    }
#pragma omp for nowait
    for (int i = 0; i < count; i++)
        work(i + 2);
#pragma omp for schedule(dynamic) // => omp for in orphans
    for (int i = 0; i < 2; i++)
        work(i + 4);
#pragma omp for nowait
    for (int i = 0; i < count; i++)
        work(i + 5);
#pragma omp barrier // => omp barrier in orphans
    work(24);
#pragma omp for // => omp for in orphans
    for (int i = 0; i < count; i++)
        work(i + 3);
}

static inline __attribute__((always_inline)) void inlined(int count)
{
#pragma omp parallel for // => omp for in inlined
    for (int i = 0; i < count; i++)
        work(i);
}

int main(int count, char **arguments)
{
    (void)arguments;
    constructs(count);
    orphans(count);
    inlined(count);
#pragma omp parallel for schedule(dynamic) /* => omp for in main */                                \
    firstprivate(count)
    for (int i = 0; i < count; i++)
        work(i);
#pragma omp parallel sections // => omp parallel in main
    {
#pragma omp section
        work(25);
#pragma omp section
        work(26);
    }
    return 0;
}
