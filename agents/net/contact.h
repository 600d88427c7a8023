/* What every process of a run is told through its environment: how to reach the root. */
#ifndef PSC_AGENTS_NET_CONTACT_H
#define PSC_AGENTS_NET_CONTACT_H

#include "proto/join.h"
#include "proto/messages.pb-c.h"

#include <glib.h>
#include <stdbool.h>

enum {
    PSC_KEY_BYTES = 32
};

struct psc_contact {
    char *door;               /* the name of the frontend's door, unique to the run */
    struct psc_wishes wishes; /* only the frontend knows them */
    int max_cluster;
    Psc__Endpoint *root;
    bool has_key; /* the run can reach other hosts */
    unsigned char key[PSC_KEY_BYTES];
};
typedef struct psc_contact psc_contact;

/* For a new run. The root's endpoint has its name, and no address yet. */
struct psc_contact *psc_contact_create(struct psc_wishes wishes, int max_cluster, bool with_key);
struct psc_contact *psc_contact_from_environment(GError **error);
/* Accepts NULL. */
void psc_contact_destroy(struct psc_contact *contact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_contact, psc_contact_destroy)

/* In the manner of g_environ_setenv. */
char **psc_contact_export(const struct psc_contact *contact, char **environment);

/* A socket name that no other process can guess. */
char *psc_unique_name(void);

/* `addresses` has `count` entries. */
Psc__Endpoint *psc_endpoint_create(const char *name, char *const *addresses, size_t count);
Psc__Endpoint *psc_endpoint_copy(const Psc__Endpoint *endpoint);
/* Accepts NULL. */
void psc_endpoint_destroy(Psc__Endpoint *endpoint);

#endif
