/* The phases and user regions that a program marks, through psc.h or MPI_Pcontrol. Each is a
 * context with slots of its own, so the agent can tell afterwards what happened where. */
#include "monitor/api/psc.h"
#include "monitor/core/next.h"
#include "monitor/core/process.h"
#include "monitor/core/thread.h"

#include <stdarg.h>

static const char pcontrol_phase[] = "MPI_Pcontrol";

/* How often an open mark has been begun again, as by a recursive function. */
static unsigned recursions[PSC_MAX_CONTEXTS];

struct mark {
    struct psc_segment *segment;
    const char *name;
    size_t length;
    bool is_phase;
};

static bool is_about(const struct mark *mark, const struct psc_context *context)
{
    return context->is_phase == mark->is_phase && !context->name[mark->length] &&
           memcmp(context->name, mark->name, mark->length) == 0;
}

static void move_to(struct psc_segment *segment, unsigned index)
{
    segment->context = psc_process.context = (uint8_t)index;
    psc_process.context_key = index ? psc_hash(0, index) : 0;
}

/* 0 if the program is in no such context. Each has a higher index than its parent. */
static unsigned find_open(const struct mark *mark)
{
    unsigned index = psc_process.context;

    while (index && !is_about(mark, &mark->segment->contexts[index]))
        index = mark->segment->contexts[index].parent % index;
    return index;
}

/* Also ends those inside it that were left open. */
static void end(struct psc_segment *segment, unsigned last)
{
    uint64_t now = psc_now();

    while (psc_process.context >= last) {
        struct psc_context *context = &segment->contexts[psc_process.context];
        context->ticks += now - context->entered;
        context->entered = 0;
        recursions[psc_process.context] = 0;
        move_to(segment, context->parent % psc_process.context);
    }
}

/* The executions of a mark in any place so far, and the context for the next one; 0 if none. */
static unsigned find_next(const struct mark *mark, bool *is_early)
{
    const struct psc_context *contexts = mark->segment->contexts;
    unsigned found[2] = {0};
    uint64_t executions = 0;

    for (unsigned index = 1; index < mark->segment->context_count && index < PSC_MAX_CONTEXTS;
         index++) {
        if (!is_about(mark, &contexts[index]))
            continue;
        executions += contexts[index].count;
        if (contexts[index].parent == psc_process.context)
            found[contexts[index].is_early != 0] = index;
    }
    *is_early = executions < (uint64_t)psc_process.wishes.delay;
    return found[*is_early];
}

static void begin(const struct mark *mark)
{
    struct psc_segment *segment = mark->segment;
    bool is_early;
    unsigned index = find_next(mark, &is_early);

    if (!index) {
        index = segment->context_count;
        if (index >= PSC_MAX_CONTEXTS) {
            segment->ignored_marks++;
            return;
        }
        segment->contexts[index] = (struct psc_context){
            .parent = psc_process.context, .is_phase = mark->is_phase, .is_early = is_early};
        memcpy(segment->contexts[index].name, mark->name, mark->length);
        segment->context_count = index + 1;
    }
    segment->contexts[index].count++;
    segment->contexts[index].entered = psc_now();
    move_to(segment, index);
}

PSC_EXPORT void psc_mark_v1(int kind, const char *name, size_t length)
{
    const struct psc_thread *thread = psc_process_is_measured() ? psc_thread_self() : NULL;
    const size_t longest = sizeof((struct psc_context *)0)->name - 1;
    struct mark mark = {psc_process.segment, name, length < longest ? length : longest,
                        kind <= PSC_MARK_PHASE_END};
    bool begins = kind == PSC_MARK_PHASE_BEGIN || kind == PSC_MARK_REGION_BEGIN;

    if (!thread || !thread->is_first || !mark.segment)
        return;
    unsigned open = find_open(&mark);
    if (open && name != pcontrol_phase && (begins || recursions[open])) {
        recursions[open] += begins ? 1 : -1U;
        return;
    }
    /* MPI_Pcontrol switches on and off, in any order. */
    if (open)
        end(mark.segment, open);
    else if (!begins && name != pcontrol_phase)
        mark.segment->ignored_marks++;
    if (begins)
        begin(&mark);
}

/* Other tools give the further arguments a meaning, and may come back through PMPI_Pcontrol. */
static int control(struct psc_symbol *symbol, const void *caller, int level, va_list arguments)
{
    static _Thread_local bool is_inside;
    int (*next)(int, ...) = psc_next(symbol, caller);
    void *words[5]; /* all that registers can have held */
    bool was_inside = is_inside;

    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(arguments, void *);
    if (!was_inside && psc_process.has_mpi && level >= -1 && level <= 1)
        psc_mark_v1(level == 1 ? PSC_MARK_PHASE_BEGIN : PSC_MARK_PHASE_END, pcontrol_phase,
                    sizeof pcontrol_phase - 1);
    is_inside = true;
    int result = next(level, words[0], words[1], words[2], words[3], words[4]);
    is_inside = was_inside;
    return result;
}

#define PCONTROL(function)                                                                         \
    PSC_EXPORT int function(int level, ...)                                                        \
    {                                                                                              \
        static struct psc_symbol symbol = {.name = #function};                                     \
        va_list arguments;                                                                         \
                                                                                                   \
        va_start(arguments, level);                                                                \
        int result = control(&symbol, __builtin_return_address(0), level, arguments);              \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }

PCONTROL(MPI_Pcontrol)
PCONTROL(PMPI_Pcontrol)
