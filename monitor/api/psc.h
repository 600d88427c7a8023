/* Marks phases and user regions for psc. There is nothing to link (but -ldl before glibc 2.34), and
 * without psc a mark does nothing.
 *
 *     for (step = 0; step < steps; step++) {
 *         psc_phase_begin("time step");
 *         ...
 *         psc_phase_end("time step");
 *     }
 *
 * Marks nest. Only those of the process's first thread count. */
#ifndef PSC_H
#define PSC_H

#include <dlfcn.h>
#include <string.h>

enum psc_mark_kind {
    PSC_MARK_PHASE_BEGIN,
    PSC_MARK_PHASE_END,
    PSC_MARK_REGION_BEGIN,
    PSC_MARK_REGION_END
};

typedef void psc_mark_function(int kind, const char *name, size_t length);

/* A weak reference would be fixed when a program is linked without -pie. */
static __inline__ void psc_mark(enum psc_mark_kind kind, const char *name)
{
    static void *cached;
    union {
        void *object;
        psc_mark_function *function;
    } found;

    found.object = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (!found.object) {
        found.object = dlsym(NULL, "psc_mark_v1");
        if (!found.object) {
            found.object = (void *)&cached;
            dlerror();
        }
        __atomic_store_n(&cached, found.object, __ATOMIC_RELAXED);
    }
    if (found.object != (void *)&cached && name)
        found.function(kind, name, strlen(name));
}

/* A phase is a part of the run that repeats, such as a time step. */
#define psc_phase_begin(name) psc_mark(PSC_MARK_PHASE_BEGIN, name)
#define psc_phase_end(name) psc_mark(PSC_MARK_PHASE_END, name)

/* A user region is any other stretch of code that the report should show apart. */
#define psc_region_begin(name) psc_mark(PSC_MARK_REGION_BEGIN, name)
#define psc_region_end(name) psc_mark(PSC_MARK_REGION_END, name)

#endif
