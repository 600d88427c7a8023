/* The command line of psc_frontend, described in docs/usage.md. */
#ifndef PSC_FRONTEND_OPTIONS_H
#define PSC_FRONTEND_OPTIONS_H

#include "frontend/root.h"

struct psc_options {
    char *answer;   /* the text for --help or --version; if set, there is nothing to run */
    char **line;    /* the launch line; with apprun, NULL until the caller makes one */
    char *apprun;   /* as typed, or NULL */
    int ranks;      /* for apprun; 0 if not given */
    int threads;    /* 0 leaves OMP_NUM_THREADS alone */
    char *propfile; /* NULL for a default name */
    const char *strategy;
    int max_findings;  /* in the summary; 0 for one screen */
    double time_limit; /* seconds; 0 for none */
    bool force_localhost;
    struct psc_root_settings root; /* all but agent_path; other_hosts only if it was asked for */
    GPtrArray *notes;              /* of strings, one for each ignored option */
};
typedef struct psc_options psc_options;

/* Takes main's argv. Looks at no file. */
struct psc_options *psc_options_parse(char *const *arguments, GError **error);
void psc_options_destroy(struct psc_options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_options, psc_options_destroy)

#endif
