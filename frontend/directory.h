/* Which leaf holds which rank of a job. */
#ifndef PSC_FRONTEND_DIRECTORY_H
#define PSC_FRONTEND_DIRECTORY_H

#include "agents/tree/branch.h"

struct psc_directory;

struct psc_directory *psc_directory_create(uint32_t job_size);
/* Accepts NULL. */
void psc_directory_destroy(struct psc_directory *directory);

void psc_directory_add(struct psc_directory *directory, const Psc__Claim *claim);

/* Sends the claim of each leaf that holds one of the ranks down to whoever asked. */
void psc_directory_answer(const struct psc_directory *directory, const Psc__Locate *locate,
                          struct psc_branch *branch);

#endif
