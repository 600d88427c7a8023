/* A program may test a weak reference to learn whether it has MPI, or a newer MPI. The monitor's
 * exports would make every such test say yes. */
#ifndef PSC_MONITOR_CORE_WEAK_H
#define PSC_MONITOR_CORE_WEAK_H

/* Sets those weak references back to NULL that only the monitor satisfies. Runs by itself when the
 * monitor is loaded; call it again for libraries that were opened since. */
void psc_weak_references_restore(void);

#endif
