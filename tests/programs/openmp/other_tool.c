/* Another OMPT tool, which prints what it saw. */
#include <omp-tools.h>
#include <stdio.h>

static int regions;

static void region_begins(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region,
                          unsigned threads, int flags, const void *address)
{
    (void)task, (void)frame, (void)threads, (void)flags, (void)address;
    region->value = ++regions;
}

static void region_ends(ompt_data_t *region, ompt_data_t *task, int flags, const void *address)
{
    (void)task, (void)flags, (void)address;
    printf("the other tool saw region %d\n", (int)region->value);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

    (void)device, (void)data;
    set(ompt_callback_parallel_begin, (ompt_callback_t)region_begins);
    set(ompt_callback_parallel_end, (ompt_callback_t)region_ends);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
    printf("the other tool saw %d in all\n", regions);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};

    (void)version, (void)runtime;
    return &tool;
}
