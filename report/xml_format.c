#include "report/xml_format.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    ESCAPE_LENGTH = sizeof "_x0000_" - 1,
};

/* The character of the escape that starts here, leaving its last underscore aside; else 0. */
static gunichar escaped_at(const char *text)
{
    gunichar character = 0;

    if (text[0] != '_' || text[1] != 'x')
        return 0;
    for (int i = 2; i < ESCAPE_LENGTH - 1; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return 0;
        character = character * 16 + g_ascii_xdigit_value(text[i]);
    }
    return g_unichar_validate(character) ? character : 0;
}

char *psc_xml_escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *escaped = g_string_sized_new(strlen(valid));

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_outer_space = character == ' ' && (at == valid || !at[1]);
        if (g_unichar_iscntrl(character) || character == 0xfffe || character == 0xffff ||
            is_outer_space || escaped_at(at))
            g_string_append_printf(escaped, "_x%04X_", character);
        else
            g_string_append_len(escaped, at, g_utf8_next_char(at) - at);
    }
    return g_string_free(escaped, FALSE);
}

char *psc_xml_unescape(const char *text)
{
    GString *plain = g_string_sized_new(strlen(text));

    while (*text) {
        gunichar character = escaped_at(text);
        if (character && text[ESCAPE_LENGTH - 1] == '_') {
            g_string_append_unichar(plain, character);
            text += ESCAPE_LENGTH;
        } else {
            g_string_append_c(plain, *text++);
        }
    }
    return g_string_free(plain, FALSE);
}
