#include "agents/symbols/flow.h"

#include <stdlib.h>

enum {
    MAX_FUNCTION_BYTES = 1 << 20,
    MAX_VISITS = 256
};

static bool falls_through(const struct psc_instruction *instruction)
{
    return instruction->kind != PSC_INSTRUCTION_JUMP && instruction->kind != PSC_INSTRUCTION_SWITCH;
}

/* Code that nothing else leads to is a case of the switch before it. */
static void find_cases(GArray *flow)
{
    struct psc_instruction *all = (struct psc_instruction *)flow->data;
    uint64_t last_switch = 0;
    bool is_reached = true;

    for (guint i = 0; i < flow->len; i++) {
        if (all[i].kind == PSC_INSTRUCTION_PADDING)
            continue;
        all[i].switched_from = is_reached ? 0 : last_switch;
        last_switch = all[i].kind == PSC_INSTRUCTION_SWITCH ? all[i].address : last_switch;
        is_reached = falls_through(&all[i]);
    }
    for (guint i = 0; last_switch && i < flow->len; i++) {
        const struct psc_instruction *target = psc_flow_find(flow, all[i].target);

        if (target && psc_is_jump(&all[i]))
            all[target - all].switched_from = 0;
    }
}

GArray *psc_flow_decode(const struct psc_code *code, uint64_t address)
{
    GArray *flow = g_array_new(FALSE, FALSE, sizeof(struct psc_instruction));
    struct psc_function function = psc_code_function(code, address);
    size_t size = 0;
    const unsigned char *bytes =
        function.start ? psc_code_bytes(code, function.start, &size) : NULL;
    struct psc_instruction found;

    size = MIN(size, MIN(function.limit - function.start, MAX_FUNCTION_BYTES));
    for (size_t at = 0; at < size && psc_decode(bytes + at, size - at, function.start + at, &found);
         at = found.end - function.start)
        g_array_append_val(flow, found);
    find_cases(flow);
    return flow;
}

static int compare_address(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct psc_instruction *instruction = element;

    return (address >= instruction->end) - (address < instruction->address);
}

const struct psc_instruction *psc_flow_find(const GArray *flow, uint64_t address)
{
    if (!flow->len)
        return NULL;
    return bsearch(&address, flow->data, flow->len, sizeof(struct psc_instruction),
                   compare_address);
}

static bool leads_to(const struct psc_instruction *from, const struct psc_instruction *to)
{
    return (psc_is_jump(from) && from->target == to->address) ||
           (falls_through(from) && from->end == to->address) || to->switched_from == from->address;
}

static void add_neighbours(GPtrArray *found, const GArray *flow, const struct psc_instruction *of,
                           enum psc_flow_direction direction)
{
    for (guint i = 0; i < flow->len; i++) {
        struct psc_instruction *other = &g_array_index(flow, struct psc_instruction, i);
        bool is_next = direction == PSC_FLOW_FORWARD ? leads_to(of, other) : leads_to(other, of);

        if (is_next && !g_ptr_array_find(found, other, NULL))
            g_ptr_array_add(found, other);
    }
}

void psc_flow_walk(const GArray *flow, const struct psc_instruction *from,
                   enum psc_flow_direction direction, psc_flow_visitor *visit, void *context)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    add_neighbours(found, flow, from, direction);
    for (guint i = 0; i < MIN(found->len, MAX_VISITS); i++) {
        const struct psc_instruction *instruction = found->pdata[i];

        if (instruction->kind == PSC_INSTRUCTION_PADDING || visit(instruction, context))
            add_neighbours(found, flow, instruction, direction);
    }
}
