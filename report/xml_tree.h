/* An untrusted XML file as a tree, within fixed limits. libxml2's own tree takes several times the
 * memory and loses an element's line beyond 65,535. */
#ifndef PSC_REPORT_XML_TREE_H
#define PSC_REPORT_XML_TREE_H

#include <glib.h>
#include <stdbool.h>

enum psc_space {
    PSC_SPACE_PLAIN, /* Periscope's namespace, or none */
    PSC_SPACE_OURS,
    PSC_SPACE_FOREIGN,
};

/* An element or an attribute. */
struct psc_node {
    const char *name;
    const char *text; /* trimmed, a line break and its indent as one space; NULL with children */
    struct psc_node *attributes, *children, *next;
    enum psc_space space;
    int line;
};

struct psc_tree;
typedef struct psc_tree psc_tree;

/* Refuses a DOCTYPE, so no entity is ever declared and no other file is opened. */
struct psc_tree *psc_tree_load(const char *path, GError **error);
void psc_tree_destroy(struct psc_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_tree, psc_tree_destroy)

const struct psc_node *psc_tree_root(const struct psc_tree *tree);

bool psc_node_is(const struct psc_node *node, enum psc_space space, const char *name);
/* The first such node from this one on, or NULL. */
const struct psc_node *psc_node_find(const struct psc_node *from, enum psc_space space,
                                     const char *name);

#endif
