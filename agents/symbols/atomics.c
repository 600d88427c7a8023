#include "agents/symbols/atomics.h"

#include "agents/symbols/flow.h"

/* How many instructions of its loop may come before a compare-and-swap, and after it. */
enum {
    MAX_BEFORE = 12,
    MAX_AFTER = 5
};

struct psc_atomics {
    const struct psc_code *code;
    GHashTable *decoded; /* starts of functions */
    GHashTable *blamed;  /* addresses */
};

struct psc_atomics *psc_atomics_create(const struct psc_code *code)
{
    struct psc_atomics *atomics = g_new(struct psc_atomics, 1);

    *atomics =
        (struct psc_atomics){code, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return atomics;
}

void psc_atomics_destroy(struct psc_atomics *atomics)
{
    g_hash_table_unref(atomics->blamed);
    g_hash_table_unref(atomics->decoded);
    g_free(atomics);
}

static void blame(struct psc_atomics *atomics, uint64_t address)
{
    g_hash_table_add(atomics->blamed, GSIZE_TO_POINTER(address));
}

/* The jump that closes the tightest loop around the swap, from `first` on; or NULL. */
static const struct psc_instruction *find_retry(const struct psc_instruction *first,
                                                const struct psc_instruction *swap,
                                                const struct psc_instruction *last)
{
    const struct psc_instruction *retry = NULL;

    for (const struct psc_instruction *jump = swap + 1; jump <= last; jump++)
        if (psc_is_jump(jump) && jump->target <= swap->address &&
            jump->target >= (retry ? retry->target : first->address))
            retry = jump;
    return retry;
}

/* An atomic update of a floating-point number loads it, computes, and tries to swap until that
 * works. Under contention a third of its time is spent in the load and in the retries. */
static void blame_update(struct psc_atomics *atomics, const GArray *flow, guint index)
{
    const struct psc_instruction *swap = &g_array_index(flow, struct psc_instruction, index);
    const struct psc_instruction *first = swap - MIN(index, MAX_BEFORE);
    const struct psc_instruction *retry =
        find_retry(first, swap, swap + MIN(flow->len - 1 - index, MAX_AFTER));

    for (const struct psc_instruction *part = first; retry && part <= retry; part++) {
        if (part->address >= retry->target)
            blame(atomics, part->address);
        else if (swap->target && part->target == swap->target)
            blame(atomics, part->end);
    }
}

static void scan_function(struct psc_atomics *atomics, uint64_t address)
{
    g_autoptr(GArray) flow = psc_flow_decode(atomics->code, address);

    for (guint i = 0; i < flow->len; i++) {
        const struct psc_instruction *instruction = &g_array_index(flow, struct psc_instruction, i);

        if (instruction->kind == PSC_INSTRUCTION_COMPARE_AND_SWAP)
            blame_update(atomics, flow, i);
        else if (instruction->kind != PSC_INSTRUCTION_ATOMIC)
            continue;
        /* The interrupt that takes a sample waits for the instruction to end. */
        blame(atomics, instruction->address);
        blame(atomics, instruction->end);
    }
}

bool psc_atomics_are_blamed(struct psc_atomics *atomics, uint64_t address)
{
    uint64_t start = psc_code_function(atomics->code, address).start;

    if (start && g_hash_table_add(atomics->decoded, GSIZE_TO_POINTER(start)))
        scan_function(atomics, address);
    return g_hash_table_contains(atomics->blamed, GSIZE_TO_POINTER(address));
}
