#include "agents/symbols.h"

#include "agents/symbols/atomics.h"
#include "agents/symbols/debuginfo.h"
#include "agents/symbols/decode.h"
#include "agents/symbols/files.h"
#include "agents/symbols/fortran.h"
#include "agents/symbols/names.h"
#include "agents/symbols/openmp.h"
#include "agents/symbols/symtab.h"

/* How many functions that jump to one another are followed in search of a call. */
enum {
    MAX_TAIL_FUNCTIONS = 32,
    MAX_INLINED = 32,
};

static const char DEBUG_ROOT[] = "/usr/lib/debug";

struct module {
    struct psc_elf_file *file; /* NULL if unreadable, and then so is the rest */
    struct psc_code *code;
    struct psc_atomics *atomics;
    /* The rest is NULL until a place is asked for. */
    struct psc_elf_file *debug_file; /* may be NULL */
    struct psc_debuginfo *info;      /* may be NULL */
    struct psc_symtab *symtab;
    struct psc_sources *sources;
};

/* What differs between the calls into MPI and those into an OpenMP runtime. */
struct library {
    bool (*is_call)(const char *symbol, const char *call);
    struct psc_place (*place_of_call)(struct module *module, uint64_t address, const char *call);
};

struct answer {
    struct psc_place question; /* call, module and the address as the offset */
    struct psc_place place;
};

struct psc_symbols {
    GHashTable *modules; /* by path */
    GHashTable *answers;
};

static struct module *open_module(const char *path)
{
    struct module *module = g_new0(struct module, 1);

    module->file = psc_elf_file_open(path);
    if (!module->file)
        return module;
    module->code = psc_code_create(module->file->elf);
    module->atomics = psc_atomics_create(module->code);
    return module;
}

static void open_debug_information(struct module *module, const char *path)
{
    module->info = psc_debuginfo_open(module->file->elf);
    if (!module->info)
        module->debug_file = psc_elf_file_open_debug(module->file, path, DEBUG_ROOT);
    Elf *debug = module->debug_file ? module->debug_file->elf : NULL;
    if (debug)
        module->info = psc_debuginfo_open(debug);
    module->symtab = psc_symtab_create(module->file->elf, debug);
    module->sources = psc_sources_create(module->file->modified);
}

static void close_module(void *data)
{
    struct module *module = data;

    g_clear_pointer(&module->sources, psc_sources_destroy);
    g_clear_pointer(&module->symtab, psc_symtab_destroy);
    psc_debuginfo_close(module->info);
    psc_elf_file_close(module->debug_file);
    g_clear_pointer(&module->atomics, psc_atomics_destroy);
    g_clear_pointer(&module->code, psc_code_destroy);
    psc_elf_file_close(module->file);
    g_free(module);
}

static struct module *bare_module_at(struct psc_symbols *symbols, const char *path)
{
    struct module *module = g_hash_table_lookup(symbols->modules, path);

    if (!module) {
        module = open_module(path);
        g_hash_table_insert(symbols->modules, g_strdup(path), module);
    }
    return module;
}

static struct module *module_at(struct psc_symbols *symbols, const char *path)
{
    struct module *module = bare_module_at(symbols, path);

    if (module->file && !module->symtab)
        open_debug_information(module, path);
    return module;
}

struct psc_symbols *psc_symbols_create(void)
{
    struct psc_symbols *symbols = g_new(struct psc_symbols, 1);

    symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_module);
    symbols->answers = g_hash_table_new_full(psc_place_hash, psc_place_equal, g_free, NULL);
    return symbols;
}

void psc_symbols_destroy(struct psc_symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->answers);
    g_hash_table_unref(symbols->modules);
    g_free(symbols);
}

static struct psc_place place_of_code(struct module *module, uint64_t address)
{
    struct psc_place place = {0};

    if (module->info)
        psc_debuginfo_frames(module->info, address, &place, 1);
    if (!place.function)
        place.function = psc_name_of_symbol(psc_symtab_name(module->symtab, address));
    return place;
}

/* For an instruction that calls MPI itself, as far as anything shows. */
static struct psc_place place_of_mpi_call(struct module *module, uint64_t address, const char *call)
{
    struct psc_place place = place_of_code(module, address);

    place.call = call;
    if (place.line)
        place.line = psc_fortran_line_of_call(module->sources, &place);
    return place;
}

static struct psc_place place_of_construct(struct module *module, uint64_t address,
                                           const char *construct)
{
    const struct psc_openmp_clues clues = {module->code, module->info, module->sources};
    struct psc_place place = place_of_code(module, address);

    place.call = construct;
    if (psc_openmp_correct_call(&clues, address, &place))
        return place;
    /* GCC gives such a call the line of whatever came before it. */
    struct psc_place frames[MAX_INLINED];
    size_t count = psc_debuginfo_frames(module->info, address, frames, MAX_INLINED);
    if (count > 1)
        place = frames[psc_first_own_frame(frames, count)];
    place.call = construct;
    return place;
}

static const struct library MPI = {psc_symbol_is_call, place_of_mpi_call};
static const struct library OPENMP = {psc_symbol_is_construct, place_of_construct};

static void add_tail_calls(struct module *module, const struct psc_call_site *site,
                           GPtrArray *functions)
{
    uint64_t target = site->target;

    if (!target && site->callee)
        target = psc_symtab_address(module->symtab, site->callee);
    const GPtrArray *jumps = psc_debuginfo_tail_calls(module->info, target);
    if (jumps && !g_ptr_array_find(functions, jumps, NULL))
        g_ptr_array_add(functions, (void *)jumps);
}

/* A function that ends in a call jumps there and leaves no return address. Finds the one such
 * jump that the site's callee can lead to, and fails if there may be another. */
static bool find_tail_call(struct module *module, const struct library *library,
                           const struct psc_call_site *site, const char *call,
                           struct psc_place *place)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    bool is_found = false;

    add_tail_calls(module, site, functions);
    for (guint i = 0; i < functions->len; i++) {
        const GPtrArray *jumps = functions->pdata[i];

        for (guint j = 0; j < jumps->len; j++) {
            const struct psc_call_site *jump = jumps->pdata[j];

            if (!jump->callee || functions->len > MAX_TAIL_FUNCTIONS)
                return false;
            if (!library->is_call(jump->callee, call)) {
                add_tail_calls(module, jump, functions);
                continue;
            }
            struct psc_place candidate = library->place_of_call(module, jump->address, call);
            if (is_found && !psc_place_equal(&candidate, place))
                return false;
            *place = candidate;
            is_found = true;
        }
    }
    return is_found && place->line && !psc_is_library_header(place->file);
}

static struct psc_place find_place(struct module *module, const struct library *library,
                                   uint64_t address, const char *call)
{
    struct psc_place place;

    if (!module->file)
        return (struct psc_place){0};
    if (!call || !module->info)
        return place_of_code(module, address);
    const struct psc_call_site *site = psc_debuginfo_call(module->info, address);
    if (!site || (site->callee && library->is_call(site->callee, call)))
        return library->place_of_call(module, address, call);
    return find_tail_call(module, library, site, call, &place) ? place
                                                               : place_of_code(module, address);
}

static struct psc_place locate(struct psc_symbols *symbols, const struct library *library,
                               const char *module, uint64_t address, const char *call)
{
    struct psc_place question = {
        .call = psc_intern(call), .module = psc_intern(module), .offset = address};
    struct answer *answer = g_hash_table_lookup(symbols->answers, &question);

    if (answer)
        return answer->place;
    if (!question.module)
        return question;
    /* The instruction after a call may belong to another line or function. */
    struct psc_place place =
        find_place(module_at(symbols, module), library, address - 1, question.call);
    place.call = place.call ? place.call : question.call;
    place.module = question.module;
    place.offset = place.line ? 0 : address;
    answer = g_memdup2(&(struct answer){question, place}, sizeof *answer);
    g_hash_table_add(symbols->answers, answer);
    return place;
}

struct psc_place psc_symbols_locate(struct psc_symbols *symbols, const char *module,
                                    uint64_t address, const char *call)
{
    return locate(symbols, &MPI, module, address, call);
}

size_t psc_symbols_frames(struct psc_symbols *symbols, const char *module, uint64_t address,
                          struct psc_place *frames, size_t capacity)
{
    struct psc_place innermost = psc_symbols_locate(symbols, module, address, NULL);
    struct psc_debuginfo *info = innermost.line ? module_at(symbols, module)->info : NULL;
    size_t count = info ? psc_debuginfo_frames(info, address - 1, frames, capacity) : 1;

    frames[0] = innermost;
    for (size_t i = 1; i < count; i++)
        frames[i].module = innermost.module;
    return count;
}

struct psc_place psc_symbols_locate_entry(struct psc_symbols *symbols, const char *module,
                                          uint64_t address)
{
    const struct module *opened = module ? module_at(symbols, module) : NULL;
    struct psc_place place = {0};

    if (opened && opened->info) {
        place = psc_debuginfo_entry(opened->info, address);
        psc_openmp_correct_entry(opened->sources, &place);
    }
    if (opened && opened->symtab && !place.function)
        place.function = psc_name_of_symbol(psc_symtab_name(opened->symtab, address));
    place.module = psc_intern(module);
    place.offset = place.line ? 0 : address;
    return place;
}

struct psc_place psc_symbols_locate_construct(struct psc_symbols *symbols, const char *module,
                                              uint64_t address, const char *construct)
{
    return locate(symbols, &OPENMP, module, address, construct);
}

uint64_t psc_symbols_function_start(struct psc_symbols *symbols, const char *module,
                                    uint64_t address)
{
    const struct psc_code *code = module ? bare_module_at(symbols, module)->code : NULL;

    return code ? psc_code_function(code, address).start : 0;
}

bool psc_symbols_is_atomic(struct psc_symbols *symbols, const char *module, uint64_t address)
{
    struct psc_atomics *atomics = module ? bare_module_at(symbols, module)->atomics : NULL;

    return atomics && psc_atomics_are_blamed(atomics, address);
}

bool psc_symbols_can_decode(void)
{
    return psc_can_decode();
}
