#include "agents/symbols/atomics.h"

#include <glib.h>

#if defined(HAVE_ZYDIS) && defined(__x86_64__)
#define CAN_DECODE true
#include <Zydis/Zydis.h>
#else
#define CAN_DECODE false
#endif

struct psc_atomics {
    const struct psc_code *code;
    GHashTable *decoded; /* a function's start to the first address that is not yet decoded */
    GHashTable *blamed;  /* addresses */
};

struct instruction {
    size_t length; /* 0 if there is none */
    bool is_atomic;
};

bool psc_atomics_can_decode(void)
{
    return CAN_DECODE;
}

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

static struct instruction decode(const unsigned char *bytes G_GNUC_UNUSED,
                                 size_t size G_GNUC_UNUSED)
{
#ifdef ZYDIS_VERSION
    enum {
        REGISTER_OPERAND = 3
    };
    ZydisDecoder decoder;
    ZydisDecodedInstruction found;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &found))) {
        bool swaps_memory = found.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                            found.attributes & ZYDIS_ATTRIB_HAS_MODRM &&
                            found.raw.modrm.mod != REGISTER_OPERAND;

        return (struct instruction){found.length,
                                    swaps_memory || found.attributes & ZYDIS_ATTRIB_HAS_LOCK};
    }
#endif
    return (struct instruction){0};
}

/* Goes on from the instruction at `next` until it has passed `last`. Returns where it stopped. */
static uint64_t scan(struct psc_atomics *atomics, uint64_t next, uint64_t last)
{
    size_t size = 0;
    const unsigned char *bytes = psc_code_bytes(atomics->code, next, &size);

    for (size_t offset = 0; bytes && next <= last;) {
        struct instruction instruction = decode(bytes + offset, size - offset);

        if (!instruction.length)
            break;
        if (instruction.is_atomic) {
            g_hash_table_add(atomics->blamed, GSIZE_TO_POINTER(next));
            g_hash_table_add(atomics->blamed, GSIZE_TO_POINTER(next + instruction.length));
        }
        offset += instruction.length;
        next += instruction.length;
    }
    return next;
}

bool psc_atomics_are_blamed(struct psc_atomics *atomics, uint64_t address)
{
    void *start = GSIZE_TO_POINTER(psc_code_function_start(atomics->code, address));

    if (!start)
        return false;
    void *next = g_hash_table_lookup(atomics->decoded, start);
    next = GSIZE_TO_POINTER(scan(atomics, GPOINTER_TO_SIZE(next ? next : start), address));
    g_hash_table_insert(atomics->decoded, start, next);
    return g_hash_table_contains(atomics->blamed, GSIZE_TO_POINTER(address));
}
