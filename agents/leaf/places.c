#include "agents/leaf/places.h"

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

const struct psc_place *psc_places_copy(struct psc_places *places, struct psc_place place)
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
        return psc_places_copy(
            places, (struct psc_place){.call = call, .module = psc_intern("(generated code)")});
    return psc_places_copy(
        places, psc_symbols_locate(places->symbols, module->path, address - module->bias, call));
}

const struct psc_place *psc_places_function(struct psc_places *places,
                                            const struct psc_place *place)
{
    return psc_places_copy(places, (struct psc_place){.function = place->function,
                                                      .file = place->file,
                                                      .module = place->module});
}

const struct psc_place *psc_places_construct(struct psc_places *places,
                                             const struct psc_module *module, psc_code code)
{
    static const char *const names[PSC_OMP_DIRECTIVES] = {
        "omp parallel", "omp for",      "omp barrier", "omp sections", "omp single", "omp master",
        "omp ordered",  "omp critical", "omp lock",    "omp atomic",   "omp task"};
    unsigned directive = psc_code_directive(code) % PSC_OMP_DIRECTIVES;
    const char *name = psc_intern(names[directive]);

    if (!module || !*module->path)
        return psc_places_call(places, NULL, 0, name);
    uint64_t address = (code & PSC_CODE_ADDRESS) - module->bias;
    if (!(code & PSC_CODE_ENTRY))
        return psc_places_copy(
            places, psc_symbols_locate_construct(places->symbols, module->path, address, name));
    struct psc_place place = psc_symbols_locate_entry(places->symbols, module->path, address);
    if (directive != PSC_OMP_PARALLEL || !place.call)
        place.call = name;
    return psc_places_copy(places, place);
}

struct psc_symbols *psc_places_symbols(const struct psc_places *places)
{
    return places->symbols;
}

size_t psc_places_frames(struct psc_places *places, struct psc_frame frame,
                         struct psc_place *frames, size_t capacity)
{
    return psc_symbols_frames(places->symbols, frame.module, frame.offset, frames, capacity);
}
