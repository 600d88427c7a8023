/* cmocka, with the headers that it wants first. */
#ifndef PSC_TESTS_UNIT_H
#define PSC_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

#endif
