#include "report/page.h"

#include <string.h>

/* Leaves room for a mark after any phrase. */
enum {
    LAST_COLUMN = PSC_PAGE_WIDTH - 1,
};

/* Format characters count as controls, since some reverse the text that follows. */
static bool is_printable(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);

    return g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *psc_printable(const char *text)
{
    GString *printable = g_string_sized_new(strlen(text));

    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && is_printable(character)) {
            g_string_append_unichar(printable, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(printable, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(printable, FALSE);
}

static int width_of_character(const char *at)
{
    gunichar character = g_utf8_get_char(at);

    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static int width_of(const char *text, size_t size)
{
    int width = 0;

    for (const char *at = text; at < text + size; at = g_utf8_next_char(at))
        width += width_of_character(at);
    return width;
}

void psc_page_begin(struct psc_page *page, const char *label_format, ...)
{
    va_list arguments;
    size_t start = page->text->len;

    va_start(arguments, label_format);
    g_string_append_vprintf(page->text, label_format, arguments);
    va_end(arguments);
    page->column = page->indent = (int)(page->text->len - start);
}

static void break_line(struct psc_page *page)
{
    g_string_append_printf(page->text, "\n%*s", page->indent, "");
    page->lines++;
    page->column = page->indent;
}

/* Puts a space or a line break before something this wide. */
static void make_room(struct psc_page *page, int width)
{
    if (page->column == page->indent)
        return;
    if (page->column + 1 + width > LAST_COLUMN) {
        break_line(page);
    } else {
        g_string_append_c(page->text, ' ');
        page->column++;
    }
}

/* Breaks it only if no line can hold it. */
static void add_unit(struct psc_page *page, const char *text, size_t size)
{
    make_room(page, width_of(text, size));
    for (const char *at = text; at < text + size; at = g_utf8_next_char(at)) {
        int width = width_of_character(at);
        if (page->column + width > LAST_COLUMN)
            break_line(page);
        g_string_append_len(page->text, at, g_utf8_next_char(at) - at);
        page->column += width;
    }
}

void psc_page_add(struct psc_page *page, const char *mark, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *phrase = psc_printable(raw);
    bool is_one_unit = page->indent + width_of(phrase, strlen(phrase)) <= LAST_COLUMN;

    if (page->column > page->indent) {
        g_string_append(page->text, mark);
        page->column += (int)strlen(mark);
    }
    for (const char *at = phrase; *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, is_one_unit ? "" : " ");
        add_unit(page, at, size);
        at += size;
    }
}

bool psc_page_fits(const struct psc_page *page, const char *phrase)
{
    return page->column + 2 + width_of(phrase, strlen(phrase)) <= LAST_COLUMN;
}

void psc_page_end(struct psc_page *page)
{
    g_string_append_c(page->text, '\n');
    page->lines++;
    page->column = page->indent = 0;
}
