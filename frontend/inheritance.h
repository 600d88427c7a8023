/* What the frontend got from its caller, kept so that the launch line gets exactly the same:
 * ignored signals, the signal mask and open descriptors. */
#ifndef PSC_FRONTEND_INHERITANCE_H
#define PSC_FRONTEND_INHERITANCE_H

#include <glib.h>
#include <signal.h>

struct psc_inheritance {
    sigset_t ignored, blocked;
    GArray *descriptors; /* int */
};
typedef struct psc_inheritance psc_inheritance;

/* Call first in main. Records the state, then makes it fit for the frontend: no signal is blocked,
 * children can be waited for, a failed write does not kill, and descriptors 0 to 2 are taken. */
void psc_inheritance_take(struct psc_inheritance *inheritance);
void psc_inheritance_clear(struct psc_inheritance *inheritance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(psc_inheritance, psc_inheritance_clear)

/* Call in a child, just before exec. */
void psc_inheritance_restore(const struct psc_inheritance *inheritance);

/* The open descriptors of this process, as ints. */
GArray *psc_list_descriptors(void);

/* fork, for a child that keeps every signal blocked: the handlers are the frontend's. */
pid_t psc_fork_unsignalled(void);

/* Call in a child that does not exec. The frontend's sockets have to close when the frontend dies.
 */
void psc_close_descriptors_except(int kept);

#endif
