/* libxml2's results are not checked here: it writes to a stream, which keeps any error. */
#include "report/xml.h"

#include "properties/property.h"
#include "report/output.h"
#include "report/periscope.h"
#include "report/scalar.h"
#include "report/xml_format.h"

#include <libxml/xmlwriter.h>
#include <math.h>
#include <string.h>

enum {
    MAX_EXEC_OBJECTS = 1024,
};

static void start(xmlTextWriter *xml, const char *prefix, const char *name)
{
    xmlTextWriterStartElementNS(xml, BAD_CAST prefix, BAD_CAST name, NULL);
}

static void put_attribute(xmlTextWriter *xml, const char *name, const char *text)
{
    g_autofree char *escaped = psc_xml_escape(text ? text : "");

    xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST escaped);
}

/* Writes nothing for NULL. */
static void put_element(xmlTextWriter *xml, const char *prefix, const char *name, const char *text)
{
    if (!text)
        return;
    g_autofree char *escaped = psc_xml_escape(text);
    xmlTextWriterWriteElementNS(xml, BAD_CAST prefix, BAD_CAST name, NULL, BAD_CAST escaped);
}

static void put_ranks(xmlTextWriter *xml, const char *name, const struct psc_rankset *ranks)
{
    g_autofree char *text = psc_rankset_format(ranks);

    if (*text)
        xmlTextWriterWriteElementNS(xml, BAD_CAST "psc", BAD_CAST name, NULL, BAD_CAST text);
}

static void put_record(xmlTextWriter *xml, const char *name, const struct psc_field *fields,
                       const void *record);

static void put_if_known(xmlTextWriter *xml, const char *name, const struct psc_field *fields,
                         const void *record)
{
    if (!psc_record_is_empty(fields, record))
        put_record(xml, name, fields, record);
}

static void put_children(xmlTextWriter *xml, const struct psc_field *field, const void *record)
{
    if (field->type == PSC_FIELD_TEXT) {
        put_element(xml, "psc", field->name, PSC_FIELD(const char *, field, record));
    } else if (field->type == PSC_FIELD_RANKS) {
        put_ranks(xml, field->name, PSC_FIELD(struct psc_rankset *, field, record));
    } else if (field->type == PSC_FIELD_TEXTS) {
        const GPtrArray *texts = PSC_FIELD(GPtrArray *, field, record);
        for (guint i = 0; i < texts->len; i++)
            put_element(xml, "psc", field->item, texts->pdata[i]);
    } else if (field->type == PSC_FIELD_STRUCT) {
        put_if_known(xml, field->name, field->items, &PSC_FIELD(char, field, record));
    } else {
        GArray *list = PSC_FIELD(GArray *, field, record);
        for (guint i = 0; i < list->len; i++)
            put_record(xml, field->item, field->items, psc_list_item(list, i));
    }
}

static void put_record(xmlTextWriter *xml, const char *name, const struct psc_field *fields,
                       const void *record)
{
    start(xml, "psc", name);
    for (const struct psc_field *field = fields; field->name; field++) {
        if (field->in_periscope || !psc_field_is_scalar(field))
            continue;
        struct psc_scalar value = psc_scalar_format(field, record);
        if (*value.text)
            xmlTextWriterWriteAttribute(xml, BAD_CAST field->name, BAD_CAST value.text);
    }
    for (const struct psc_field *field = fields; field->name; field++)
        if (!field->in_periscope && !psc_field_is_scalar(field))
            put_children(xml, field, record);
    xmlTextWriterEndElement(xml);
}

static int64_t count_exec_objects(const struct psc_finding *finding)
{
    return (int64_t)psc_rankset_count(finding->ranks) * MAX(psc_rankset_count(finding->threads), 1);
}

/* A finding without threads has thread 0, as in Periscope. */
static void put_exec_objects(xmlTextWriter *xml, const struct psc_finding *finding)
{
    if (count_exec_objects(finding) > MAX_EXEC_OBJECTS) {
        put_ranks(xml, "ranks", finding->ranks);
        return;
    }
    for (int rank = -1; (rank = psc_rankset_next(finding->ranks, rank)) >= 0;) {
        for (int thread = MAX(psc_rankset_next(finding->threads, -1), 0); thread >= 0;
             thread = psc_rankset_next(finding->threads, thread)) {
            start(xml, NULL, "execObj");
            xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "process", "%d", rank);
            xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "thread", "%d", thread);
            xmlTextWriterEndElement(xml);
        }
    }
}

/* Files are numbered from 1 as they appear; 0 is no file. */
static guint number_file(GHashTable *files, const char *file)
{
    if (!file)
        return 0;
    if (!g_hash_table_contains(files, file))
        g_hash_table_insert(files, (gpointer)file, GUINT_TO_POINTER(g_hash_table_size(files) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(files, file));
}

static void put_context(xmlTextWriter *xml, const struct psc_run *run,
                        const struct psc_finding *finding, guint file_id)
{
    unsigned line = finding->place.line;

    start(xml, NULL, "context");
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "FileID", "%u", file_id);
    put_attribute(xml, "FileName", finding->place.file);
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "RFL", "%u", line);
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "Config", "%dx%d", MAX(run->ranks, 0),
                                      MAX(run->threads, 1));
    put_attribute(xml, "Region", psc_periscope_region(finding));
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "RegionId", "%u-%u", file_id, line);
    put_exec_objects(xml, finding);
    xmlTextWriterEndElement(xml);
}

static void put_microseconds(xmlTextWriter *xml, const char *name, double seconds)
{
    if (isfinite(seconds * 1e6) && seconds >= 0)
        xmlTextWriterWriteFormatElement(xml, BAD_CAST name, "%.0f", seconds * 1e6);
}

/* For scripts that read Periscope's reports. As there, a cluster has no times. */
static void put_times(xmlTextWriter *xml, const struct psc_finding *finding)
{
    const struct psc_property *property = psc_property_find(finding->key);

    for (guint i = 0; i < finding->evidence->len; i++) {
        const struct psc_figure *figure = psc_list_item(finding->evidence, i);
        if (g_strcmp0(figure->name, psc_metric_name(PSC_METRIC_MPI_TIME)) == 0)
            put_microseconds(xml, "CallTime", figure->value);
    }
    if (property && property->evidence & PSC_METRIC_BIT(WAITS))
        put_microseconds(xml, "LateTime", finding->seconds);
    if (finding->severity < 100) /* 100 may be a cap */
        put_microseconds(xml, "PhaseTime", 100 * finding->seconds / finding->severity);
}

/* Rounding must not carry a mean over the limits that the reader checks. */
static void put_bounded(xmlTextWriter *xml, const char *name, double value, double limit)
{
    struct psc_scalar number = psc_real_format(CLAMP(value, 0, limit));

    put_element(xml, NULL, name, *number.text ? number.text : "NaN");
}

static void put_property(xmlTextWriter *xml, const struct psc_run *run,
                         const struct psc_finding *finding, GHashTable *files)
{
    int64_t objects = count_exec_objects(finding);

    start(xml, NULL, "property");
    put_attribute(xml, "cluster", objects > 1 ? "true" : "false");
    put_attribute(xml, "ID", finding->id);
    put_element(xml, NULL, "name", finding->name ? finding->name : "");
    put_context(xml, run, finding, number_file(files, finding->place.file));
    put_bounded(xml, "severity", finding->severity, INFINITY);
    put_bounded(xml, "confidence", finding->confidence, 1);
    start(xml, NULL, "addInfo");
    if (objects == 1)
        put_times(xml, finding);
    xmlTextWriterEndElement(xml);
    put_record(xml, "finding", psc_finding_fields, finding);
    xmlTextWriterEndElement(xml);
}

static void put_header(xmlTextWriter *xml, const struct psc_run *run)
{
    put_attribute(xml, "xmlns", PSC_XML_PERISCOPE_NAMESPACE);
    put_attribute(xml, "xmlns:psc", PSC_XML_NAMESPACE);
    put_attribute(xml, "psc:version", G_STRINGIFY(PSC_XML_VERSION));
    put_element(xml, NULL, "date", run->date);
    put_element(xml, NULL, "time", run->time);
    xmlTextWriterWriteFormatElement(xml, BAD_CAST "numProcs", "%d", MAX(run->ranks, 0));
    if (run->threads >= 0)
        xmlTextWriterWriteFormatElement(xml, BAD_CAST "numThreads", "%d", run->threads);
    put_element(xml, NULL, "dir", run->directory);
    put_element(xml, NULL, "sir", "");
    put_record(xml, "run", psc_run_fields, run);
}

/* Never fails, or libxml2 would print a message of its own. */
static int pass_to_stream(void *stream, const char *bytes, int size)
{
    (void)fwrite(bytes, 1, size, stream);
    return size;
}

static void print_xml(const struct psc_report *report, FILE *stream)
{
    xmlTextWriter *xml =
        xmlNewTextWriter(xmlOutputBufferCreateIO(pass_to_stream, NULL, stream, NULL));
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);

    if (!xml)
        g_error("out of memory");
    xmlTextWriterSetIndent(xml, 1);
    xmlTextWriterSetIndentString(xml, BAD_CAST "  ");
    xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
    start(xml, NULL, "Experiment");
    put_header(xml, &report->run);
    put_if_known(xml, "efficiency", psc_efficiency_fields, &report->efficiency);
    for (guint i = 0; i < report->phases->len; i++)
        put_record(xml, "phase", psc_phase_fields, report->phases->pdata[i]);
    for (guint i = 0; i < report->findings->len; i++)
        put_property(xml, &report->run, report->findings->pdata[i], files);
    for (guint i = 0; i < report->mpi_calls->len; i++)
        put_record(xml, "mpi_call", psc_call_fields, report->mpi_calls->pdata[i]);
    for (guint i = 0; i < report->search->len; i++)
        put_record(xml, "search", psc_experiment_fields, report->search->pdata[i]);
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
}

bool psc_report_save(const struct psc_report *report, const char *path, GError **error)
{
    return psc_report_write(report, print_xml, path, error);
}
