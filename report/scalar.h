/* Numbers, flags and words as text, the same in every locale and every file format. */
#ifndef PSC_REPORT_SCALAR_H
#define PSC_REPORT_SCALAR_H

#include "report/fields.h"

struct psc_scalar {
    char text[G_ASCII_DTOSTR_BUF_SIZE]; /* empty if the value is unknown */
};

/* Digits that read back as the same double. What is not finite is unknown. */
struct psc_scalar psc_real_format(double value);
struct psc_scalar psc_scalar_format(const struct psc_field *field, const void *record);

/* Whether all is unknown in a record that has only scalars and texts. */
bool psc_record_is_empty(const struct psc_field *fields, const void *record);

/* An error names the text and what was expected. "NaN" and "inf" read as unknown. */
bool psc_real_parse(const char *text, double *value, GError **error);
bool psc_whole_parse(const char *text, uint64_t limit, uint64_t *value, GError **error);
bool psc_scalar_parse(const struct psc_field *field, void *record, const char *text,
                      GError **error);

#endif
