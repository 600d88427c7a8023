/* A finding on its way onto a page, and the parts of its text that several rows share. */
#ifndef PSC_REPORT_TEXT_VIEW_H
#define PSC_REPORT_TEXT_VIEW_H

#include "report/text_finding.h"

struct psc_view {
    struct psc_page *page;
    const struct psc_run *run;
    const struct psc_finding *finding;
    enum psc_detail detail;
    guint max_items;  /* of a list */
    int longest_name; /* characters of a function's name */
};

struct psc_view psc_view_of(struct psc_page *page, const struct psc_run *run,
                            const struct psc_finding *finding, enum psc_detail detail);

void psc_view_begin_row(const struct psc_view *view, const char *label);

/* How many items of a list to show. */
guint psc_view_shown(const struct psc_view *view, const GArray *list);
/* Counts the others, and ends the row. */
void psc_view_end_list(const struct psc_view *view, const GArray *list);

/* "from step (main.c:88), from main (main.c:120)" */
void psc_view_add_callers(const struct psc_view *view, const char *mark, const GArray *stack);

/* The finding's place, as wide as its extent. Nothing for a launch check. */
void psc_view_add_place(const struct psc_view *view, const char *mark);

#endif
