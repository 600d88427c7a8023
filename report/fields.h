/* The model's fields, listed once for the XML reader and the XML, JSON and CSV writers.
 * A new field needs a line in fields.c and one in psc_additions.xsd. */
#ifndef PSC_REPORT_FIELDS_H
#define PSC_REPORT_FIELDS_H

#include "report/report.h"

enum psc_field_type {
    /* Scalars: attributes in XML. */
    PSC_FIELD_FLAG,     /* bool */
    PSC_FIELD_BASIS,    /* bool: inferred */
    PSC_FIELD_EXTENT,   /* enum psc_extent */
    PSC_FIELD_ACTIVITY, /* enum psc_activity */
    PSC_FIELD_INT,      /* int; -1 if unknown */
    PSC_FIELD_COUNT,    /* int64_t; -1 if unknown */
    PSC_FIELD_LINE,     /* uint32_t; 0 if unknown */
    PSC_FIELD_OFFSET,   /* uint64_t; 0 if unknown */
    PSC_FIELD_REAL,     /* double; NAN if unknown */
    /* Elements in XML, since they can be long. */
    PSC_FIELD_TEXT,    /* const char * */
    PSC_FIELD_RANKS,   /* struct psc_rankset * */
    PSC_FIELD_TEXTS,   /* GPtrArray * of strings */
    PSC_FIELD_STRUCT,  /* a record within the record */
    PSC_FIELD_LIST,    /* GArray * of records */
    PSC_FIELD_FIGURES, /* a list of struct psc_figure, which JSON shows as one object */
};

struct psc_field {
    const char *name; /* NULL ends a table */
    size_t offset;
    enum psc_field_type type;
    bool in_periscope;     /* the XML has it in the Periscope part, not in ours */
    bool empty_is_unknown; /* of a list or record: JSON then has null */
    bool is_appended; /* CSV has it at the end, so that the columns of format 1 stay in place */
    const char *item; /* of a list: the name of its XML elements */
    const struct psc_field *items;   /* of a record or a list of records */
    void *(*add_item)(void *record); /* of a list whose items psc_list_grow cannot make */
};

extern const struct psc_field psc_run_fields[];
extern const struct psc_field psc_efficiency_fields[];
extern const struct psc_field psc_phase_fields[];
extern const struct psc_field psc_finding_fields[];
extern const struct psc_field psc_cause_fields[];
extern const struct psc_field psc_class_fields[]; /* derived, so not in the XML */
extern const struct psc_field psc_call_fields[];
extern const struct psc_field psc_experiment_fields[];

/* The field's value in a record, as an lvalue of this type. */
#define PSC_FIELD(type, field, record) (*(type *)((char *)(record) + (field)->offset))

static inline bool psc_field_is_scalar(const struct psc_field *field)
{
    return field->type <= PSC_FIELD_REAL;
}

/* NULL if the table has no field of this name. */
const struct psc_field *psc_field_find(const struct psc_field *fields, const char *name);

/* The record at an index of a list. */
void *psc_list_item(GArray *list, guint index);

/* Appends to a list a record in which nothing is measured yet, and returns it. */
void *psc_list_grow(GArray *list, const struct psc_field *items);

#endif
