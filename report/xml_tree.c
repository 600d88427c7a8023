#include "report/xml_tree.h"

#include "common/error.h"
#include "report/xml_format.h"

#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_MIB = 512,
    MAX_NODES = 1 << 23,
    MAX_DEPTH = 32,
    /* libxml2 takes time in the square of a tag's attributes. */
    MAX_TAG_KIB = 256,
    MAX_ATTRIBUTES = 64,
    NODES_PER_BLOCK = 1024,
};

struct psc_tree {
    xmlParserCtxt *parser; /* owns the names */
    GStringChunk *texts;
    GPtrArray *blocks; /* of nodes */
    int node_count;
    struct psc_node *root;
};

struct loader {
    struct psc_tree *tree;
    const char *path;
    FILE *file;
    GError *error;
    size_t bytes, bytes_in_tag;
    GString *text;
    int depth;
    struct psc_node *open[MAX_DEPTH];
    struct psc_node **link; /* where the next element goes */
};

/* Keeps the first reason. The parser then gets no more input. */
G_GNUC_PRINTF(2, 3) static void refuse(struct loader *loader, const char *format, ...)
{
    va_list arguments;

    if (loader->error)
        return;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    psc_fail(&loader->error, "%s:%d: %s", loader->path,
             MAX(xmlSAX2GetLineNumber(loader->tree->parser), 1), reason);
}

static int on_read(void *context, char *buffer, int size)
{
    struct loader *loader = context;
    size_t got = loader->error ? 0 : fread(buffer, 1, size, loader->file);

    if (!loader->error && ferror(loader->file))
        psc_fail(&loader->error, "%s: %s", loader->path, g_strerror(errno));
    loader->bytes += got;
    loader->bytes_in_tag += got;
    if (!loader->bytes)
        refuse(loader, "the file is empty");
    if (loader->bytes > (size_t)MAX_FILE_MIB << 20)
        refuse(loader, "the file is larger than the limit of %d MiB", MAX_FILE_MIB);
    if (loader->bytes_in_tag > (size_t)MAX_TAG_KIB << 10)
        refuse(loader, "a tag or comment is longer than the limit of %d KiB", MAX_TAG_KIB);
    return (int)got;
}

static void on_error(void *context, xmlError *error)
{
    struct loader *loader = context;
    const xmlParserInput *input = loader->tree->parser->input;
    bool is_at_end = loader->depth && input->cur >= input->end;

    if (error->level < XML_ERR_ERROR)
        return;
    g_autofree char *message = g_strdup(error->message);
    if (error->code == XML_ERR_DOCUMENT_EMPTY)
        refuse(loader, "not a report: the file is not XML");
    else if (is_at_end && input->buf && xmlBufUse(input->buf->raw))
        refuse(loader, "a character is not in the encoding that the file declares");
    else if (is_at_end && feof(loader->file))
        refuse(loader, "the file is cut off inside <%s>", loader->open[loader->depth - 1]->name);
    else
        refuse(loader, "damaged XML: %s", g_strchomp(g_strdelimit(message, "\n", ' ')));
}

static void on_doctype(void *context, G_GNUC_UNUSED const xmlChar *name,
                       G_GNUC_UNUSED const xmlChar *public_id,
                       G_GNUC_UNUSED const xmlChar *system_id)
{
    struct loader *loader = context;

    refuse(loader, "a report has no DOCTYPE; DTDs and entities are never loaded");
    xmlStopParser(loader->tree->parser);
}

static void on_text(void *context, const xmlChar *text, int size)
{
    struct loader *loader = context;

    loader->bytes_in_tag = 0;
    g_string_append_len(loader->text, (const char *)text, size);
}

/* Moves the gathered text into the tree, undoing what an editor's line wrapping does. */
static const char *take_text(struct loader *loader)
{
    char *out = loader->text->str;

    for (const char *in = g_strstrip(out); *in;) {
        size_t blanks = g_ascii_isspace(*in) ? strspn(in, " \t\r\n") : 0;
        size_t length = MAX(blanks, 1);
        if (blanks && memchr(in, '\n', blanks))
            *out++ = ' ';
        else
            out = (char *)memmove(out, in, length) + length;
        in += length;
    }
    const char *text =
        g_string_chunk_insert_len(loader->tree->texts, loader->text->str, out - loader->text->str);
    g_string_truncate(loader->text, 0);
    return text;
}

static enum psc_space space_of(const xmlChar *uri)
{
    if (!uri || strcmp((const char *)uri, PSC_XML_PERISCOPE_NAMESPACE) == 0)
        return PSC_SPACE_PLAIN;
    return strcmp((const char *)uri, PSC_XML_NAMESPACE) == 0 ? PSC_SPACE_OURS : PSC_SPACE_FOREIGN;
}

static struct psc_node *create_node(struct psc_tree *tree, const xmlChar *name, const xmlChar *uri)
{
    int index = tree->node_count++ % NODES_PER_BLOCK;

    if (!index)
        g_ptr_array_add(tree->blocks, g_new(struct psc_node, NODES_PER_BLOCK));
    struct psc_node *node = (struct psc_node *)tree->blocks->pdata[tree->blocks->len - 1] + index;
    *node = (struct psc_node){
        .name = (const char *)name,
        .space = space_of(uri),
        .line = xmlSAX2GetLineNumber(tree->parser),
    };
    return node;
}

/* libxml2 gives each attribute as its name, prefix, namespace, and the ends of its value. */
static void add_attributes(struct loader *loader, struct psc_node *element, int count,
                           const xmlChar **attributes)
{
    struct psc_node **link = &element->attributes;

    for (; count > 0; count--, attributes += 5) {
        *link = create_node(loader->tree, attributes[0], attributes[2]);
        on_text(loader, attributes[3], (int)(attributes[4] - attributes[3]));
        (*link)->text = take_text(loader);
        link = &(*link)->next;
    }
}

static void on_start(void *context, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                     const xmlChar *uri, int namespace_count,
                     G_GNUC_UNUSED const xmlChar **namespaces, int attribute_count,
                     G_GNUC_UNUSED int default_count, const xmlChar **attributes)
{
    struct loader *loader = context;

    if (loader->depth == MAX_DEPTH)
        refuse(loader, "elements are nested deeper than the limit of %d", MAX_DEPTH);
    if (attribute_count + namespace_count > MAX_ATTRIBUTES)
        refuse(loader, "an element has more attributes than the limit of %d", MAX_ATTRIBUTES);
    if (loader->tree->node_count >= MAX_NODES)
        refuse(loader, "more elements and attributes than the limit of %d", MAX_NODES);
    if (loader->error)
        return;
    struct psc_node *element = create_node(loader->tree, name, uri);
    loader->bytes_in_tag = 0;
    g_string_truncate(loader->text, 0);
    add_attributes(loader, element, attribute_count, attributes);
    *loader->link = element;
    loader->link = &element->children;
    loader->open[loader->depth++] = element;
}

static void on_end(void *context, G_GNUC_UNUSED const xmlChar *name,
                   G_GNUC_UNUSED const xmlChar *prefix, G_GNUC_UNUSED const xmlChar *uri)
{
    struct loader *loader = context;

    if (loader->error)
        return;
    struct psc_node *element = loader->open[--loader->depth];
    if (!element->children)
        element->text = take_text(loader);
    loader->link = &element->next;
}

/* libxml2 prints a failed change of encoding by itself, and then reports it to on_error. */
static void stay_silent(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *format, ...)
{
}

static void parse(struct loader *loader)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = on_doctype,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .serror = (xmlStructuredErrorFunc)on_error, /* its error is const from libxml2 2.12 on */
    };
    xmlParserCtxt *parser =
        xmlCreateIOParserCtxt(&handler, loader, on_read, NULL, loader, XML_CHAR_ENCODING_NONE);

    if (!parser)
        g_error("out of memory");
    loader->tree->parser = parser;
    /* NOENT decodes &amp; in attributes. Without a DOCTYPE there are only XML's five entities. */
    xmlCtxtUseOptions(parser, XML_PARSE_NOENT | XML_PARSE_NONET);
    xmlSetGenericErrorFunc(NULL, stay_silent);
    if (xmlParseDocument(parser) != 0 || !loader->tree->root)
        refuse(loader, "damaged XML");
    xmlSetGenericErrorFunc(NULL, NULL);
}

struct psc_tree *psc_tree_load(const char *path, GError **error)
{
    g_autoptr(psc_tree) tree = g_new0(struct psc_tree, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    struct loader loader = {.tree = tree, .path = path, .text = text, .link = &tree->root};
    struct stat status;

    tree->texts = g_string_chunk_new(1 << 16);
    tree->blocks = g_ptr_array_new_with_free_func(g_free);
    loader.file = fopen(path, "re");
    if (!loader.file) {
        psc_fail(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (fstat(fileno(loader.file), &status) == 0 && S_ISREG(status.st_mode))
        loader.bytes = status.st_size > (off_t)MAX_FILE_MIB << 20 ? status.st_size : 0;
    parse(&loader);
    (void)fclose(loader.file);
    if (!loader.error)
        return g_steal_pointer(&tree);
    g_propagate_error(error, loader.error);
    return NULL;
}

void psc_tree_destroy(struct psc_tree *tree)
{
    if (!tree)
        return;
    xmlFreeParserCtxt(tree->parser);
    g_string_chunk_free(tree->texts);
    g_ptr_array_unref(tree->blocks);
    g_free(tree);
}

const struct psc_node *psc_tree_root(const struct psc_tree *tree)
{
    return tree->root;
}

bool psc_node_is(const struct psc_node *node, enum psc_space space, const char *name)
{
    return node->space == space && strcmp(node->name, name) == 0;
}

const struct psc_node *psc_node_find(const struct psc_node *from, enum psc_space space,
                                     const char *name)
{
    while (from && !psc_node_is(from, space, name))
        from = from->next;
    return from;
}
