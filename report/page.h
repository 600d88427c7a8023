/* Text laid out for a terminal: rows of phrases, wrapped at 80 columns. */
#ifndef PSC_REPORT_PAGE_H
#define PSC_REPORT_PAGE_H

#include <glib.h>
#include <stdbool.h>

enum {
    PSC_PAGE_WIDTH = 80,
};

struct psc_page {
    GString *text; /* the caller's */
    int lines;     /* that are finished */
    int column, indent;
};

/* Starts a row. Its further lines are indented to the end of the label. */
void psc_page_begin(struct psc_page *page, const char *label_format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a phrase, made printable. Unless it is the first of its row, `mark` ("," or "") and a space
 * come before it. A phrase is kept on one line if any line can hold it. */
void psc_page_add(struct psc_page *page, const char *mark, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether a phrase would stay on the current line. */
bool psc_page_fits(const struct psc_page *page, const char *phrase);

/* Ends a row, or outside one adds an empty line. */
void psc_page_end(struct psc_page *page);

/* The text with control characters and invalid bytes spelled out, as in "\x1b". The caller frees
 * it. */
char *psc_printable(const char *text);

#endif
