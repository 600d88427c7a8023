/* A summary as a message. */
#ifndef PSC_AGENTS_TREE_SUMMARY_WIRE_H
#define PSC_AGENTS_TREE_SUMMARY_WIRE_H

#include "agents/tree/summary.h"
#include "proto/messages.pb-c.h"

/* The message lives in the arena, and borrows from the summary. */
Psc__Summary *psc_summary_pack(const struct psc_summary *summary, GPtrArray *arena);

/* Distrusts the message: what is malformed in it is left out. */
void psc_summary_add(struct psc_summary *summary, const Psc__Summary *message);

#endif
