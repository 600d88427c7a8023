#include "agents/symbols/debuginfo.h"

#include "agents/symbols/lines.h"
#include "agents/symbols/names.h"
#include "agents/symbols/spans.h"

#include <dwarf.h>

enum {
    MAX_DEPTH = 512
};

/* A function with code of its own, or a copy inlined into one. */
struct scope {
    Dwarf_Die entry;
    struct scope *outer;   /* what it is inlined into */
    GArray *inlined;       /* spans of scopes; NULL if none */
    GPtrArray *tail_calls; /* of a function with code of its own; NULL if none */
    const char *name;
    bool is_named;
};

struct unit {
    Dwarf_Die entry;
    /* The linker leaves the lines of discarded functions at address 0. Up to here they are mixed
     * with the lines of real code. */
    uint64_t discarded_end;
    GArray *functions; /* spans of scopes; NULL until the unit is read */
};

struct psc_debuginfo {
    Dwarf *dwarf;
    GArray *spans; /* of units */
    GPtrArray *units;
    GPtrArray *scopes;
    GHashTable *calls; /* address to call site */
};

static void free_unit(void *data)
{
    struct unit *unit = data;

    g_clear_pointer(&unit->functions, g_array_unref);
    g_free(unit);
}

static void free_scope(void *data)
{
    struct scope *scope = data;

    g_clear_pointer(&scope->inlined, g_array_unref);
    g_clear_pointer(&scope->tail_calls, g_ptr_array_unref);
    g_free(scope);
}

/* Returns where the longest range of discarded code ends. */
static uint64_t add_ranges(GArray *spans, Dwarf_Die *entry, void *owner)
{
    uint64_t discarded_end = 0;
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start > 1)
            psc_spans_add(spans, start, end, owner);
        else
            discarded_end = MAX(discarded_end, end);
    }
    return discarded_end;
}

/* Goes by the units' own ranges, because clang writes no .debug_aranges. */
static void list_units(struct psc_debuginfo *info)
{
    Dwarf_CU *header = NULL;
    Dwarf_Die entry;

    while (!dwarf_get_units(info->dwarf, header, &header, NULL, NULL, &entry, NULL)) {
        if (!entry.addr)
            continue;
        struct unit *unit = g_new0(struct unit, 1);
        unit->entry = entry;
        unit->discarded_end = add_ranges(info->spans, &entry, unit);
        g_ptr_array_add(info->units, unit);
    }
    psc_spans_sort(info->spans);
}

struct psc_debuginfo *psc_debuginfo_open(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

    if (!dwarf)
        return NULL;
    struct psc_debuginfo *info = g_new(struct psc_debuginfo, 1);
    *info = (struct psc_debuginfo){
        .dwarf = dwarf,
        .spans = psc_spans_create(),
        .units = g_ptr_array_new_with_free_func(free_unit),
        .scopes = g_ptr_array_new_with_free_func(free_scope),
        .calls = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
    };
    list_units(info);
    if (!info->spans->len)
        g_clear_pointer(&info, psc_debuginfo_close);
    return info;
}

void psc_debuginfo_close(struct psc_debuginfo *info)
{
    if (!info)
        return;
    g_hash_table_unref(info->calls);
    g_ptr_array_unref(info->scopes);
    g_ptr_array_unref(info->units);
    g_array_unref(info->spans);
    dwarf_end(info->dwarf);
    g_free(info);
}

static uint64_t address_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;

    return dwarf_formaddr(dwarf_attr(entry, name, &attribute), &address) ? 0 : address;
}

static uint64_t number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) ? 0 : number;
}

/* 0 if the entry has no code, or the linker discarded it. */
static uint64_t first_address(Dwarf_Die *entry)
{
    Dwarf_Addr base, start, end;

    return dwarf_ranges(entry, 0, &base, &start, &end) > 0 && start > 1 ? start : 0;
}

/* Reads both the DWARF 5 form and the GNU extension that came before it. */
static struct psc_call_site read_call(Dwarf_Die *entry)
{
    bool is_gnu = dwarf_tag(entry) == DW_TAG_GNU_call_site;
    uint64_t after = address_attribute(entry, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc);
    struct psc_call_site call = {
        .address = after ? after - 1 : address_attribute(entry, DW_AT_call_pc),
        .is_tail = dwarf_hasattr(entry, is_gnu ? DW_AT_GNU_tail_call : DW_AT_call_tail_call),
    };
    Dwarf_Attribute origin;
    Dwarf_Die callee;

    if (dwarf_attr(entry, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &origin) &&
        dwarf_formref_die(&origin, &callee)) {
        call.callee = psc_symbol_of_function(&callee);
        call.target = first_address(&callee);
    }
    return call;
}

static void add_call(struct psc_debuginfo *info, struct scope *scope, Dwarf_Die *entry)
{
    struct psc_call_site found = read_call(entry);
    struct psc_call_site *call = g_hash_table_lookup(info->calls, &found.address);

    if (!call) {
        call = g_memdup2(&found, sizeof found);
        g_hash_table_insert(info->calls, &call->address, call);
    }
    if (!call->is_tail)
        return;
    while (scope->outer)
        scope = scope->outer;
    if (!scope->tail_calls)
        scope->tail_calls = g_ptr_array_new();
    g_ptr_array_add(scope->tail_calls, call);
}

static struct scope *add_scope(struct psc_debuginfo *info, struct unit *unit, struct scope *outer,
                               Dwarf_Die *entry)
{
    if (!first_address(entry))
        return NULL;
    struct scope *scope = g_new(struct scope, 1);
    *scope = (struct scope){.entry = *entry, .outer = outer};
    g_ptr_array_add(info->scopes, scope);
    if (outer && !outer->inlined)
        outer->inlined = psc_spans_create();
    add_ranges(outer ? outer->inlined : unit->functions, entry, scope);
    return scope;
}

/* `scope` is the code that the parent's children belong to, or NULL outside any. */
static void read_children(struct psc_debuginfo *info, struct unit *unit, struct scope *scope,
                          Dwarf_Die *parent, int depth)
{
    Dwarf_Die entry;

    if (depth > MAX_DEPTH || dwarf_child(parent, &entry))
        return;
    do {
        struct scope *inner = scope;

        switch (dwarf_tag(&entry)) {
        case DW_TAG_subprogram:
            inner = add_scope(info, unit, NULL, &entry);
            break;
        case DW_TAG_inlined_subroutine:
            inner = scope ? add_scope(info, unit, scope, &entry) : NULL;
            break;
        case DW_TAG_call_site:
        case DW_TAG_GNU_call_site:
            if (scope)
                add_call(info, scope, &entry);
            continue;
        default:
            break;
        }
        read_children(info, unit, inner, &entry, depth + 1);
        if (inner && inner != scope && inner->inlined)
            psc_spans_sort(inner->inlined);
    } while (!dwarf_siblingof(&entry, &entry));
}

static struct unit *unit_at(struct psc_debuginfo *info, uint64_t address)
{
    struct unit *unit = psc_spans_find(info->spans, address);
    Dwarf_Die split = {0};

    if (unit && !unit->functions) {
        /* With -gsplit-dwarf, all but the lines is in a .dwo file. */
        dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        unit->functions = psc_spans_create();
        read_children(info, unit, NULL, split.addr ? &split : &unit->entry, 0);
        psc_spans_sort(unit->functions);
    }
    return unit;
}

static struct scope *innermost_scope(const struct unit *unit, uint64_t address)
{
    struct scope *scope = psc_spans_find(unit->functions, address);
    struct scope *inner;

    while (scope && scope->inlined && (inner = psc_spans_find(scope->inlined, address)))
        scope = inner;
    return scope;
}

bool psc_is_library_header(const char *file)
{
    static const char *const marks[] = {"/usr/include/", "/include/c++/", "/ompi/mpi/cxx/"};

    if (!file)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(file, marks[i]))
            return true;
    return g_str_has_suffix(file, "/mpi.h") || g_str_has_suffix(file, "/mpicxx.h");
}

static struct psc_place place_in_line_table(struct unit *unit, uint64_t address)
{
    if (address < unit->discarded_end)
        return (struct psc_place){0};
    return psc_line_place(&unit->entry, dwarf_getsrc_die(&unit->entry, address));
}

/* dwarf_decl_file takes file 0 for none, though clang uses it. */
static const char *file_attribute(struct unit *unit, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Files *files = NULL;

    if (dwarf_getsrcfiles(&unit->entry, &files, NULL))
        return NULL;
    return dwarf_filesrc(files, number_attribute(entry, name), NULL, NULL);
}

static const char *own_name(struct scope *scope)
{
    if (!scope->name)
        scope->name = psc_name_of_function(&scope->entry);
    return scope->name;
}

/* Clang leaves the line of a directive in the function that it stood in. So that function is the
 * one with the nearest line before the outlined code. */
static const char *name_of_host(struct unit *unit, Dwarf_Die *outlined)
{
    const char *file = file_attribute(unit, outlined, DW_AT_decl_file);
    const char *name = NULL;
    int own_line = 0;
    int nearest = 1;
    Dwarf_Line *row;

    dwarf_decl_line(outlined, &own_line);
    for (size_t i = 0; (row = psc_line_numbered(&unit->entry, i)); i++) {
        int line = 0;

        if (dwarf_lineno(row, &line) || line < nearest || line > own_line ||
            g_strcmp0(dwarf_linesrc(row, NULL, NULL), file))
            continue;
        struct scope *host = innermost_scope(unit, psc_line_address(row));
        const char *found = host && !psc_is_nameless_outline(&host->entry) ? own_name(host) : NULL;
        if (!found)
            continue;
        name = name && line == nearest && name != found ? psc_name_of_template(found) : found;
        nearest = line;
    }
    return name;
}

static const char *name_of_scope(struct unit *unit, struct scope *scope)
{
    if (scope && !scope->is_named) {
        scope->name = psc_is_nameless_outline(&scope->entry) ? name_of_host(unit, &scope->entry)
                                                             : own_name(scope);
        scope->is_named = true;
    }
    return scope ? scope->name : NULL;
}

static struct psc_place place_of_inlining(struct unit *unit, struct scope *scope)
{
    const char *file = file_attribute(unit, &scope->entry, DW_AT_call_file);

    return (struct psc_place){.file = psc_line_path(&unit->entry, file),
                              .line = number_attribute(&scope->entry, DW_AT_call_line)};
}

size_t psc_debuginfo_frames(struct psc_debuginfo *info, uint64_t address, struct psc_place *frames,
                            size_t capacity)
{
    struct unit *unit = unit_at(info, address);
    size_t count = 0;

    if (!unit)
        return 0;
    struct psc_place place = place_in_line_table(unit, address);
    for (struct scope *scope = innermost_scope(unit, address); count < capacity;
         scope = scope->outer) {
        bool is_inlined = scope && scope->outer;
        if (!is_inlined || !psc_is_library_header(place.file)) {
            place.function = name_of_scope(unit, scope);
            place.line = place.file ? place.line : 0;
            frames[count++] = place;
        }
        /* Clang wraps outlined code in further functions, which the user did not write. */
        if (!is_inlined || psc_is_nameless_outline(&scope->entry))
            break;
        place = place_of_inlining(unit, scope);
    }
    return count;
}

struct psc_place psc_debuginfo_entry(struct psc_debuginfo *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);

    if (!unit)
        return (struct psc_place){0};
    struct psc_place place = place_in_line_table(unit, address);
    Dwarf_Line *first = place.file ? psc_line_first_at(&unit->entry, address) : NULL;
    if (first)
        place = psc_line_place(&unit->entry, first);
    place.function = name_of_scope(unit, psc_spans_find(unit->functions, address));
    place.line = place.file ? place.line : 0;
    return place;
}

bool psc_debuginfo_starts_line(struct psc_debuginfo *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);

    return unit && psc_line_starts_at(&unit->entry, address);
}

const struct psc_call_site *psc_debuginfo_call(struct psc_debuginfo *info, uint64_t address)
{
    return unit_at(info, address) ? g_hash_table_lookup(info->calls, &address) : NULL;
}

const GPtrArray *psc_debuginfo_tail_calls(struct psc_debuginfo *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    struct scope *function = unit ? psc_spans_find(unit->functions, address) : NULL;

    return function ? function->tail_calls : NULL;
}
