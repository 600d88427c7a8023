/* One line of text on the last row of a terminal. The row is taken out of the scrolling region,
 * so that others write to the terminal as if it were one row shorter. */
#ifndef PSC_FRONTEND_STATUSLINE_H
#define PSC_FRONTEND_STATUSLINE_H

#include <stdbool.h>
#include <sys/ioctl.h>

struct psc_statusline {
    int terminal;        /* a descriptor */
    struct winsize size; /* when the row was taken; zeros while it is not */
};

/* Whether the descriptor is a terminal that can move its cursor. */
bool psc_statusline_possible(int descriptor);

/* Shows as much of the text as fits, in ASCII. Hides the line instead while we are in the
 * background or a full-screen program has the terminal. Never waits for a stopped terminal. */
void psc_statusline_show(struct psc_statusline *line, const char *text);

/* Erases the line and gives the row back. */
void psc_statusline_hide(struct psc_statusline *line);

#endif
