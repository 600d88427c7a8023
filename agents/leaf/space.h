/* The address space of a rank: which file is where, and the stacks that run through them. */
#ifndef PSC_AGENTS_LEAF_SPACE_H
#define PSC_AGENTS_LEAF_SPACE_H

#include "proto/segment.h"

#include <stddef.h>
#include <sys/types.h>

/* Whose code a module holds. */
enum psc_owner {
    PSC_OWNER_PROGRAM,
    PSC_OWNER_SYSTEM, /* the C library, and the runtimes of languages */
    PSC_OWNER_MPI,
    PSC_OWNER_OPENMP,
    PSC_OWNER_MONITOR,
};

struct psc_frame {
    const char *module; /* interned */
    uint64_t offset;    /* in its file: after the instruction that was running or calling */
};

struct psc_owned_frame {
    struct psc_frame frame;
    uint64_t address;
    enum psc_owner owner;
};

struct psc_space;

/* Borrows the segment. */
struct psc_space *psc_space_create(const struct psc_segment *segment, pid_t pid);
/* Accepts NULL. */
void psc_space_destroy(struct psc_space *space);

/* Stores the frames of a stack as far as they are known, innermost first. Returns how many. */
size_t psc_space_unwind(struct psc_space *space, const struct psc_stack_sample *sample,
                        struct psc_owned_frame *frames, size_t capacity);

#endif
