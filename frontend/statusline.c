#include "frontend/statusline.h"

#include <glib.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

/* VT100 sequences. Setting the scrolling region moves the cursor. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_OR_SCROLL "\033D"
#define UP "\033[A"
#define SCROLL_DOWN_TO_ROW "\033[1;%dr"
#define SCROLL_ALL_ROWS "\033[r"
#define GO_TO_ROW "\033[%d;1H"
#define ERASE_ROW "\033[2K"
#define ERASE_BELOW "\033[J"
#define PLAIN "\033[0m"
#define INVERSE "\033[7m"

enum {
    MIN_ROWS = 3,
    MIN_COLUMNS = 20,
};

bool psc_statusline_possible(int descriptor)
{
    const char *kind = g_getenv("TERM");

    return isatty(descriptor) && kind && *kind && !g_str_equal(kind, "dumb");
}

/* A pager or an editor turns line editing off. */
static bool is_ours_to_draw_on(int terminal)
{
    struct termios mode;

    return tcgetpgrp(terminal) == getpgrp() && tcgetattr(terminal, &mode) == 0 &&
           (mode.c_lflag & ICANON);
}

static bool takes_output(int terminal)
{
    struct pollfd request = {.fd = terminal, .events = POLLOUT};

    return poll(&request, 1, 0) == 1 && request.revents == POLLOUT;
}

/* One write, so that the program's output cannot land between a save and its restore. */
static bool send_codes(const struct psc_statusline *line, const GString *codes)
{
    return write(line->terminal, codes->str, codes->len) == (ssize_t)codes->len;
}

static struct winsize measure(int terminal)
{
    struct winsize size = {0};

    ioctl(terminal, TIOCGWINSZ, &size);
    return size;
}

static bool is_resized(const struct psc_statusline *line, struct winsize size)
{
    return size.ws_row != line->size.ws_row || size.ws_col != line->size.ws_col;
}

void psc_statusline_hide(struct psc_statusline *line)
{
    if (!line->size.ws_row)
        return;
    g_autoptr(GString) codes = g_string_new(SAVE_CURSOR SCROLL_ALL_ROWS);
    /* After a resize all we know of the line is that it is below the cursor. */
    if (is_resized(line, measure(line->terminal)))
        g_string_append(codes, RESTORE_CURSOR ERASE_BELOW);
    else
        g_string_append_printf(codes, GO_TO_ROW PLAIN ERASE_ROW RESTORE_CURSOR, line->size.ws_row);
    send_codes(line, codes);
    line->size = (struct winsize){0};
}

/* In ASCII a byte is a column, whatever the terminal's encoding. */
static void append_fitted(GString *codes, const char *text, int columns)
{
    for (; *text && columns > 0; text++, columns--)
        g_string_append_c(codes, g_ascii_isprint(*text) ? *text : '?');
}

void psc_statusline_show(struct psc_statusline *line, const char *text)
{
    if (!takes_output(line->terminal))
        return;
    struct winsize size = measure(line->terminal);
    bool wanted =
        is_ours_to_draw_on(line->terminal) && size.ws_row >= MIN_ROWS && size.ws_col >= MIN_COLUMNS;
    if (!wanted || is_resized(line, size))
        psc_statusline_hide(line);
    if (!wanted)
        return;

    g_autoptr(GString) codes = g_string_new(NULL);
    if (!line->size.ws_row)
        g_string_append_printf(codes,
                               DOWN_OR_SCROLL UP SAVE_CURSOR SCROLL_DOWN_TO_ROW RESTORE_CURSOR,
                               size.ws_row - 1);
    g_string_append_printf(codes, SAVE_CURSOR GO_TO_ROW PLAIN ERASE_ROW INVERSE, size.ws_row);
    append_fitted(codes, text, size.ws_col - 1);
    g_string_append(codes, PLAIN RESTORE_CURSOR);
    send_codes(line, codes);
    line->size = size;
}
