#include "frontend/say.h"

#include "report/page.h"

#include <stdio.h>

void psc_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = psc_printable(text);
    fprintf(stderr, "psc_frontend: %s\n", line);
}
