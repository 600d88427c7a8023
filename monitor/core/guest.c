#include "monitor/core/guest.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *psc_allocate(size_t size)
{
    PSC_KEEP_ERRNO;
    return calloc(1, size);
}

void psc_warn_once(const char *format, ...)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    PSC_KEEP_ERRNO;
    char text[256];
    va_list arguments;

    if (atomic_flag_test_and_set(&warned))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "psc: %s\n", text);
}
