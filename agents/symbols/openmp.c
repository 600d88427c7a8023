#include "agents/symbols/openmp.h"

#include "agents/symbols/directives.h"
#include "agents/symbols/flow.h"

enum {
    MAX_INLINING = 32,
    LOOPS = PSC_DIRECTIVE_LOOP | PSC_DIRECTIVE_WORKSHARE,
    TASKS = PSC_DIRECTIVE_TASK | PSC_DIRECTIVE_TASKLOOP,
    /* The runtime picks who runs their code, so that code follows a call. */
    PICKED = PSC_DIRECTIVE_SINGLE | PSC_DIRECTIVE_SECTIONS,
    WITH_BARRIER = PSC_DIRECTIVE_BARRIER | LOOPS | PICKED,
};

static const struct construct {
    const char *name;
    const char *symbols; /* a pattern */
    unsigned kinds;
    bool looks_forward;
    bool looks_backward;
} constructs[] = {
    {"omp parallel", "^(GOMP_parallel|__kmpc_fork)", PSC_DIRECTIVE_PARALLEL, false, false},
    {"omp for", "^(GOMP_loop|__kmpc_(for|dispatch))", LOOPS, false, true},
    {"omp barrier", "^(GOMP|__kmpc)_(cancel_)?barrier", WITH_BARRIER, false, true},
    {"omp sections", "^(GOMP_sections|__kmpc_for)", PSC_DIRECTIVE_SECTIONS, true, true},
    {"omp single", "^(GOMP|__kmpc)_single", PSC_DIRECTIVE_SINGLE | PSC_DIRECTIVE_WORKSHARE, true,
     false},
    {"omp master", "^__kmpc_mas", PSC_DIRECTIVE_MASTER, false, false},
    {"omp ordered", "^(GOMP|__kmpc)_ordered", PSC_DIRECTIVE_ORDERED, true, false},
    {"omp critical", "^(GOMP|__kmpc)_critical", PSC_DIRECTIVE_CRITICAL, false, false},
    {"omp lock", "^omp_(set|test)_", 0, false, false},
    {"omp task", "^(GOMP_task|__kmpc_(omp_)?task)", TASKS, false, false},
};

struct candidate {
    const struct psc_directive *directive; /* NULL if there is none */
    struct psc_place place;
    uint64_t address; /* of the instruction that showed it */
};

struct search {
    const struct psc_openmp_clues *clues;
    const GArray *flow;
    const struct psc_instruction *call;
    unsigned kinds;
    bool is_for_barrier;
    struct candidate found;
    bool is_ambiguous;
};

static const struct construct *construct_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(constructs); i++)
        if (!g_strcmp0(constructs[i].name, name))
            return &constructs[i];
    return NULL;
}

bool psc_symbol_is_construct(const char *symbol, const char *construct)
{
    const struct construct *known = construct_named(construct);

    return known && g_regex_match_simple(known->symbols, symbol, G_REGEX_RAW, 0);
}

static const struct psc_directive *directive_around(struct psc_sources *sources,
                                                    const struct psc_place *place, unsigned kinds)
{
    if (!place->line || !kinds)
        return NULL;
    return psc_directive_around(psc_sources_get(sources, place->file), place->line, kinds);
}

void psc_openmp_correct_entry(struct psc_sources *sources, struct psc_place *place)
{
    const struct psc_directive *directive =
        directive_around(sources, place, PSC_DIRECTIVE_PARALLEL | TASKS);

    if (!directive || place->line > directive->last_line)
        return;
    place->line = directive->first_line;
    if (!(directive->kinds & PSC_DIRECTIVE_PARALLEL))
        place->call = psc_intern("omp task");
    else if (!(directive->kinds & TASKS)) /* else it is outlined twice */
        place->call = psc_intern(directive->kinds & LOOPS ? "omp for" : "omp parallel");
}

/* The construct that an instruction is part of, also by being inlined into it. */
static struct candidate construct_at(const struct search *search, uint64_t address, unsigned kinds)
{
    struct psc_place frames[MAX_INLINING];
    size_t count = psc_debuginfo_frames(search->clues->info, address, frames, MAX_INLINING);

    for (size_t i = 0; i < count; i++) {
        struct candidate candidate = {directive_around(search->clues->sources, &frames[i], kinds),
                                      frames[i], address};
        if (candidate.directive)
            return candidate;
    }
    return (struct candidate){0};
}

/* Returns whether the instruction is part of a construct that the search is after. */
static bool consider(struct search *search, uint64_t address, unsigned kinds)
{
    struct candidate candidate = construct_at(search, address, kinds);

    if (!candidate.directive || (search->is_for_barrier && candidate.directive->is_nowait))
        return false;
    if (search->found.directive && search->found.directive != candidate.directive)
        search->is_ambiguous = true;
    search->found = candidate;
    return true;
}

static bool has_own_line(const struct search *search, const struct psc_instruction *instruction)
{
    return psc_debuginfo_starts_line(search->clues->info, instruction->address);
}

/* What GCC adds just before a jump, to pass a value on, has the line where that value came from. */
static bool is_evidence(const struct search *search, const struct psc_instruction *instruction)
{
    const struct psc_instruction *next = psc_flow_find(search->flow, instruction->end);
    bool is_glue =
        instruction->kind == PSC_INSTRUCTION_PLAIN && next && next->kind == PSC_INSTRUCTION_JUMP;

    return !is_glue && has_own_line(search, instruction);
}

/* Whether a line starts at the call, or with the instructions that pass its arguments. */
static bool starts_line(const struct search *search, const struct psc_instruction *call)
{
    const struct psc_instruction *part = call;

    while (!has_own_line(search, part)) {
        part = psc_flow_find(search->flow, part->address - 1);
        if (!part || part->kind != PSC_INSTRUCTION_PLAIN)
            return false;
    }
    return true;
}

/* Such a call returns whether there are any, while the one that ends a loop returns nothing. */
static bool hands_out_iterations(const struct search *search, const struct psc_instruction *call)
{
    const struct psc_instruction *next = psc_flow_find(search->flow, call->end);
    const struct psc_call_site *site = psc_debuginfo_call(search->clues->info, call->end - 1);

    /* Optimised code may put off the test, but it names the callee. */
    if (site && site->callee)
        return g_regex_match_simple("^GOMP_loop.*_(start|next)$", site->callee, G_REGEX_RAW, 0);
    return next && next->kind == PSC_INSTRUCTION_TEST_RESULT;
}

static bool look_after(const struct psc_instruction *instruction, void *data)
{
    struct search *search = data;

    if (is_evidence(search, instruction) && consider(search, instruction->address, search->kinds))
        return false;
    return instruction->kind != PSC_INSTRUCTION_CALL;
}

/* The call may have picked other threads for the construct, or be the last thing in it. */
static void consider_earlier_call(struct search *search, const struct psc_instruction *call)
{
    struct search picking = *search;

    picking.kinds &=
        PICKED | (hands_out_iterations(search, call) ? LOOPS : PSC_DIRECTIVE_WORKSHARE);
    picking.found.directive = NULL;
    psc_flow_walk(search->flow, call, PSC_FLOW_FORWARD, look_after, &picking);
    if (picking.found.directive)
        consider(search, picking.found.address, picking.kinds);
    else if (starts_line(search, call))
        consider(search, call->address, search->kinds);
}

/* A static loop starts with such calls. Only optimised code names the callee. */
static bool asks_about_team(const struct search *search, const struct psc_instruction *call)
{
    const struct psc_call_site *site = psc_debuginfo_call(search->clues->info, call->end - 1);

    return site && site->callee && g_str_has_prefix(site->callee, "omp_get_");
}

static bool look_before(const struct psc_instruction *instruction, void *data)
{
    struct search *search = data;

    if (instruction->kind != PSC_INSTRUCTION_CALL || asks_about_team(search, instruction))
        return !is_evidence(search, instruction) ||
               !consider(search, instruction->address, search->kinds);
    if (instruction->target != search->call->target)
        consider_earlier_call(search, instruction);
    return false;
}

static void search_flow(struct search *search, const struct construct *construct)
{
    if (construct->looks_forward ||
        (construct->kinds == LOOPS && hands_out_iterations(search, search->call)))
        psc_flow_walk(search->flow, search->call, PSC_FLOW_FORWARD, look_after, search);
    search->kinds &= ~PSC_DIRECTIVE_BARRIER;
    if (construct->looks_backward && !search->found.directive)
        psc_flow_walk(search->flow, search->call, PSC_FLOW_BACKWARD, look_before, search);
}

static void find_directive(struct search *search, const struct construct *construct,
                           uint64_t address)
{
    struct candidate named = construct_at(search, address, search->kinds);
    bool is_on_directive = named.directive && named.place.line <= named.directive->last_line;
    /* A barrier or a loop may have its line from an earlier one. */
    bool may_be_stale =
        search->call && search->kinds & PSC_DIRECTIVE_LOOP && !starts_line(search, search->call);

    if (search->call && (!is_on_directive || may_be_stale))
        search_flow(search, construct);
    if (is_on_directive && !search->found.directive)
        search->found = named;
}

bool psc_openmp_correct_call(const struct psc_openmp_clues *clues, uint64_t address,
                             struct psc_place *place)
{
    const struct construct *construct = construct_named(place->call);

    if (!construct || !construct->kinds)
        return true;
    g_autoptr(GArray) flow = psc_flow_decode(clues->code, address);
    struct search search = {clues, flow, psc_flow_find(flow, address), construct->kinds,
                            .is_for_barrier = construct->kinds == WITH_BARRIER};

    find_directive(&search, construct, address);
    if (search.is_ambiguous) {
        place->line = 0;
    } else if (search.found.directive) {
        bool ends_loop = search.is_for_barrier && search.found.directive->kinds & LOOPS;

        *place = search.found.place;
        place->call = psc_intern(ends_loop ? "omp for" : construct->name);
        place->line = search.found.directive->first_line;
    }
    return search.is_ambiguous || search.found.directive;
}
