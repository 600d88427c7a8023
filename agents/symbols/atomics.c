#include "agents/symbols/atomics.h"

#include "agents/symbols/flow.h"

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

static void scan_function(struct psc_atomics *atomics, uint64_t address)
{
    g_autoptr(GArray) flow = psc_flow_decode(atomics->code, address);

    for (guint i = 0; i < flow->len; i++) {
        const struct psc_instruction *instruction = &g_array_index(flow, struct psc_instruction, i);

        if (instruction->kind != PSC_INSTRUCTION_ATOMIC)
            continue;
        g_hash_table_add(atomics->blamed, GSIZE_TO_POINTER(instruction->address));
        g_hash_table_add(atomics->blamed, GSIZE_TO_POINTER(instruction->end));
    }
}

bool psc_atomics_are_blamed(struct psc_atomics *atomics, uint64_t address)
{
    uint64_t start = psc_code_function(atomics->code, address).start;

    if (start && g_hash_table_add(atomics->decoded, GSIZE_TO_POINTER(start)))
        scan_function(atomics, address);
    return g_hash_table_contains(atomics->blamed, GSIZE_TO_POINTER(address));
}
