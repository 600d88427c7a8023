#include "agents/leaf/places.h"

#include "agents/symbols.h"

struct psc_places {
    struct psc_symbols *symbols;
    GHashTable *copies;
};

struct psc_places *psc_places_create(void)
{
    struct psc_places *places = g_new(struct psc_places, 1);

    places->symbols = psc_symbols_create();
    places->copies = g_hash_table_new_full(psc_place_hash, psc_place_equal, g_free, NULL);
    return places;
}

void psc_places_destroy(struct psc_places *places)
{
    if (!places)
        return;
    psc_symbols_destroy(places->symbols);
    g_hash_table_unref(places->copies);
    g_free(places);
}

static const struct psc_place *copy_of(struct psc_places *places, struct psc_place place)
{
    struct psc_place *copy = g_hash_table_lookup(places->copies, &place);

    if (!copy) {
        copy = g_memdup2(&place, sizeof place);
        g_hash_table_add(places->copies, copy);
    }
    return copy;
}

const struct psc_place *psc_places_call(struct psc_places *places, const struct psc_module *module,
                                        uint64_t address, const char *call)
{
    if (!module || !*module->path)
        return copy_of(places,
                       (struct psc_place){.call = call, .module = psc_intern("(generated code)")});
    return copy_of(places,
                   psc_symbols_locate(places->symbols, module->path, address - module->bias, call));
}

const struct psc_place *psc_places_function(struct psc_places *places,
                                            const struct psc_place *place)
{
    return copy_of(places, (struct psc_place){.function = place->function,
                                              .file = place->file,
                                              .module = place->module});
}

size_t psc_places_frames(struct psc_places *places, const struct psc_module *module,
                         uint64_t address, struct psc_place *frames, size_t capacity)
{
    return psc_symbols_frames(places->symbols, module->path, address - module->bias, frames,
                              capacity);
}
