#include "common/place.h"

#include "common/hash.h"

#include <inttypes.h>

const char *psc_intern(const char *text)
{
    /* g_intern_string never frees its old tables, which takes quadratic memory. */
    static GStringChunk *texts;

    if (!text || !*text)
        return NULL;
    if (!texts)
        texts = g_string_chunk_new(1 << 16);
    if (g_utf8_validate(text, -1, NULL))
        return g_string_chunk_insert_const(texts, text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(texts, valid);
}

guint psc_place_hash(gconstpointer key)
{
    const struct psc_place *place = key;
    uint64_t hash = psc_hash((uintptr_t)place->call, (uintptr_t)place->function);

    hash = psc_hash(hash, (uintptr_t)place->file + (uintptr_t)place->module);
    return (guint)psc_hash(hash, place->offset + place->line);
}

gboolean psc_place_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_place *a = left;
    const struct psc_place *b = right;

    return a->call == b->call && a->function == b->function && a->file == b->file &&
           a->module == b->module && a->offset == b->offset && a->line == b->line;
}

int psc_place_compare(const struct psc_place *a, const struct psc_place *b)
{
    int order = g_strcmp0(a->file, b->file);

    if (!order)
        order = (a->line > b->line) - (a->line < b->line);
    if (!order)
        order = g_strcmp0(a->module, b->module);
    if (!order)
        order = (a->offset > b->offset) - (a->offset < b->offset);
    if (!order)
        order = g_strcmp0(a->function, b->function);
    return order ? order : g_strcmp0(a->call, b->call);
}

size_t psc_first_own_frame(const struct psc_place *frames, size_t count)
{
    size_t first = 0;

    while (frames[first].file != frames[count - 1].file)
        first++;
    return first;
}

static char *describe_position(const struct psc_place *place)
{
    if (!place->file && !place->module)
        return NULL;
    g_autofree char *name = g_path_get_basename(place->file ? place->file : place->module);
    if (place->file && place->line)
        return g_strdup_printf("%s:%" PRIu32, name, place->line);
    if (!place->file && place->offset)
        return g_strdup_printf("%s+0x%" PRIx64, name, place->offset);
    return g_steal_pointer(&name);
}

char *psc_place_describe(const struct psc_place *place)
{
    g_autofree char *position = describe_position(place);

    if (place->function && position)
        return g_strdup_printf("%s (%s)", place->function, position);
    if (position)
        return g_steal_pointer(&position);
    return g_strdup(place->function ? place->function : "the whole run");
}
