/* How a program is linked, read from its ELF file. */
#ifndef PSC_FRONTEND_LINKAGE_H
#define PSC_FRONTEND_LINKAGE_H

#include <glib.h>
#include <stdbool.h>

struct psc_linkage {
    bool is_static;       /* no dynamic loader runs in it, so nothing can be preloaded */
    char *loader;         /* its path, or NULL */
    GPtrArray *libraries; /* the names of those that it needs directly */
};
typedef struct psc_linkage psc_linkage;

/* For a script or an unreadable file: not static, no loader, no libraries. */
struct psc_linkage *psc_linkage_read(const char *path);
void psc_linkage_destroy(struct psc_linkage *linkage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_linkage, psc_linkage_destroy)

/* Adds the libraries that those need in turn. Asks the loader, which takes milliseconds. */
void psc_linkage_add_indirect(struct psc_linkage *linkage, const char *path);

#endif
