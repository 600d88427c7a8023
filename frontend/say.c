#include "frontend/say.h"

#include <stdio.h>

void psc_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);

        g_string_append_unichar(line, g_unichar_iscntrl(letter) ? '?' : letter);
    }
    fprintf(stderr, "psc_frontend: %s\n", line->str);
}
