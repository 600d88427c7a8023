/* A summary as a message. */
#ifndef PSC_AGENTS_TREE_SUMMARY_WIRE_H
#define PSC_AGENTS_TREE_SUMMARY_WIRE_H

#include "agents/tree/summary.h"
#include "proto/messages.pb-c.h"

/* The message lives in the arena, and borrows from the summary. */
Psc__Summary *psc_summary_pack(const struct psc_summary *summary, GPtrArray *arena);

/* Distrusts the message: what is malformed in it is left out. */
void psc_summary_add(struct psc_summary *summary, const Psc__Summary *message);

/* The parts that those two are made of. */
Psc__Place *psc_wire_pack_place(const struct psc_place *place, GPtrArray *arena);
struct psc_place psc_wire_read_place(const Psc__Place *message);
Psc__Path *psc_wire_pack_path(const struct psc_path *path, GPtrArray *arena);
struct psc_path psc_wire_read_path(const Psc__Path *message);
void psc_wire_pack_delays(const struct psc_summary *summary, Psc__Summary *message,
                          GPtrArray *arena);
void psc_wire_add_delays(struct psc_summary *summary, const Psc__Summary *message);

/* Every sum is of things that are not negative, and no real one comes near the bound. */
double psc_wire_sane(double sum);

/* Adds nothing if the set goes up to the limit. */
void psc_wire_add_ranks(struct psc_rankset *ranks, ProtobufCBinaryData encoded, int limit);

#endif
