/* The manners of a guest in someone else's process. Everything here keeps errno. */
#ifndef PSC_MONITOR_CORE_GUEST_H
#define PSC_MONITOR_CORE_GUEST_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

#define PSC_EXPORT __attribute__((visibility("default")))
#define PSC_HOT __attribute__((hot, flatten))
#define PSC_COLD __attribute__((cold, noinline))
#define PSC_PLAIN __attribute__((noinline))
#define PSC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Hidden on a declaration too, a shared variable is reached without the GOT. */
#define PSC_SHARED extern __attribute__((visibility("hidden")))

static inline void psc_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Restores errno when the enclosing block is left. */
#define PSC_KEEP_ERRNO __attribute__((cleanup(psc_restore_errno), unused)) const int kept = errno

/* Zeroed memory, or NULL. */
void *psc_allocate(size_t size);

/* One line on standard error, the first time only. */
void psc_warn_once(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
