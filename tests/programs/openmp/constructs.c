/* usage: constructs MODE... A team runs the modes' constructs, prints what they computed, and then
 * meets at an uneven barrier: a tool that lost track of the team gets that wrong. */
#include "planted.h"

enum {
    COUNT = 100
};

static long results[4], cells[COUNT];

static void add(int result, long value)
{
#pragma omp atomic
    results[result] += value;
}

/* Of the order of its calls too. */
static void append(int result, long value)
{
    results[result] = (31 * results[result] + value) % 1000003;
}

static void schedules(void)
{
    volatile unsigned long long beyond_long = 1ULL << 63;
    unsigned long long first = beyond_long;

#pragma omp for schedule(dynamic, 3) nowait
    for (int i = 0; i < COUNT; i++)
        add(0, i);
#pragma omp for schedule(guided)
    for (unsigned long long i = first; i < first + COUNT; i++)
        add(1, (long)(i - first));
#pragma omp for schedule(runtime) reduction(+ : results [2:1])
    for (int i = COUNT; i > 0; i -= 3)
        results[2] += i;
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < COUNT; i++) {
#pragma omp ordered
        append(3, i);
    }
}

static void taskloop(void)
{
    volatile unsigned long long count = COUNT;
    unsigned long long end = count;

#pragma omp single
    {
        int last = 0, offset = 7;
#pragma omp taskloop grainsize(7) firstprivate(offset) lastprivate(last)
        for (int i = 0; i < COUNT; i++) {
            add(0, i + offset);
            last = i;
        }
        add(1, last);
#pragma omp taskloop num_tasks(5) nogroup
        for (unsigned long long i = 0; i < end; i += 3)
            add(2, (long)i);
#pragma omp taskloop if (0)
        for (int i = COUNT; i > 0; i--)
            add(3, i);
    }
}

static void task_reductions(void)
{
    static long in_loop;
    long in_region = 0;

#pragma omp single
    {
        long in_group = 0, in_taskloop = 0;
#pragma omp taskgroup task_reduction(+ : in_group)
        for (int i = 0; i < COUNT; i++) {
#pragma omp task in_reduction(+ : in_group)
            in_group += i;
        }
#pragma omp taskloop reduction(+ : in_taskloop)
        for (int i = 0; i < COUNT; i++)
            in_taskloop += 2 * i;
        add(0, in_group);
        add(1, in_taskloop);
    }
#pragma omp for reduction(task, + : in_loop)
    for (int i = 0; i < COUNT; i++) {
#pragma omp task in_reduction(+ : in_loop)
        in_loop += 3 * i;
    }
#pragma omp parallel reduction(task, + : in_region)
#pragma omp task in_reduction(+ : in_region)
    in_region += 4;
    add(2, in_loop);
    add(3, in_region);
}

static void detach(void)
{
#pragma omp single
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : cells[0])
        add(0, 1);
#pragma omp task depend(in : cells[0])
        add(1, cells[1]);
        nap(1);
        cells[1] = 42;
        omp_fulfill_event(event);
#pragma omp taskwait
    }
}

static void depend(void)
{
#pragma omp single
    {
        for (int i = 0; i < COUNT; i++) {
#pragma omp task depend(inout : results[0]) priority(i % 2)
            append(0, i);
#pragma omp task depend(in : results[0]) depend(mutexinoutset : results[1])
            results[1] += results[0];
        }
#pragma omp taskwait depend(in : results[0])
        add(2, results[0]);
    }
}

static long fibonacci(int n)
{
    long first = 0, second = 0;

    if (n < 2)
        return n;
#pragma omp task shared(first) final(n < 5) mergeable
    {
        first = fibonacci(n - 1);
#pragma omp taskyield
    }
#pragma omp task shared(second) if (n > 7)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

/* Not recursive: clang 14 with libomp 14 then hangs or aborts, with or without a tool. */
static void untied(void)
{
#pragma omp single
    for (int i = 0; i < COUNT; i++) {
#pragma omp task untied
        {
            add(0, i);
#pragma omp taskyield
            add(1, 1);
        }
    }
}

static void recursion(void)
{
#pragma omp single
    add(0, fibonacci(14));
}

static void copyprivate(void)
{
    for (int i = 0; i < COUNT; i++) {
        long value = -1;
#pragma omp single copyprivate(value)
        value = i;
        add(omp_get_thread_num(), value);
    }
}

static void doacross(void)
{
#pragma omp for ordered(1) schedule(static, 1)
    for (int i = 1; i < COUNT; i++) {
#pragma omp ordered depend(sink : i - 1)
        cells[i] = cells[i - 1] + i;
#pragma omp ordered depend(source)
    }
#pragma omp for ordered(2) schedule(dynamic)
    for (int row = 1; row < 10; row++)
        for (int column = 1; column < 10; column++) {
#pragma omp ordered depend(sink : row - 1, column) depend(sink : row, column - 1)
            cells[10 * row + column] +=
                cells[10 * row + column - 10] + cells[10 * row + column - 1];
#pragma omp ordered depend(source)
        }
    add(0, cells[COUNT - 1]);
}

static void nest_locks(void)
{
    static omp_nest_lock_t lock;

#pragma omp single
    omp_init_nest_lock(&lock);
    for (int i = 0; i < COUNT; i++) {
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        results[0] += omp_test_nest_lock(&lock);
#pragma omp critical(named)
        results[1]++;
        for (int depth = 0; depth < 3; depth++)
            omp_unset_nest_lock(&lock);
    }
#pragma omp barrier
#pragma omp single
    omp_destroy_nest_lock(&lock);
}

static const struct mode modes[] = {
    {"schedules", schedules},
    {"taskloop", taskloop},
    {"task_reductions", task_reductions},
    {"detach", detach},
    {"depend", depend},
    {"untied", untied},
    {"recursion", recursion},
    {"copyprivate", copyprivate},
    {"doacross", doacross},
    {"nest_locks", nest_locks},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    struct meeting meeting = {0};

#pragma omp parallel num_threads(2)
    {
        for (int i = 1; i < argc; i++) {
            run_mode(modes, argv[i]);
#pragma omp barrier
        }
        straggle(&meeting);
#pragma omp barrier /* the uneven barrier */
#pragma omp master
        log_meeting(&meeting);
    }
    printf("%ld %ld %ld %ld\n", results[0], results[1], results[2], results[3]);
}
