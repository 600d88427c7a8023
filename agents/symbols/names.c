#include "agents/symbols/names.h"

#include "common/place.h"

#include <dwarf.h>
/* Otherwise libiberty declares basename in a way that clashes with glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Bounds on what a damaged file can make us follow. */
enum {
    MAX_REFERENCES = 8,
    MAX_NESTING = 32
};

static const char FORTRAN_MODULE_MARK[] = "_MOD_";

/* Drops ABI tags, and the parameters of a function that encloses a lambda or a local class. */
static char *without_details(const char *name)
{
    static GRegex *details;

    if (!details)
        details = g_regex_new("\\[abi:\\w+\\]|(?<=[^:<( ])(\\((?:[^()]|(?1))*\\))(?: const)?(?=::)",
                              G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(details, name, -1, 0, "", 0, NULL);
}

/* Clones end in ".part.0" and the like, versioned symbols in "@VERSION". */
static char *without_suffix(const char *symbol)
{
    return g_strndup(symbol, strcspn(symbol, ".@"));
}

static const char *find_module_mark(const char *symbol)
{
    return g_str_has_prefix(symbol, "__") ? strstr(symbol + 2, FORTRAN_MODULE_MARK) : NULL;
}

static char *demangle(const char *symbol)
{
    const char *mark = find_module_mark(symbol);

    if (mark) {
        g_autofree char *module = g_strndup(symbol + 2, mark - symbol - 2);
        g_autofree char *procedure = without_suffix(mark + strlen(FORTRAN_MODULE_MARK));

        module[strcspn(module, ".")] = '\0'; /* "module.submodule" */
        return g_strconcat(module, "::", procedure, NULL);
    }
    g_autofree char *stem = without_suffix(symbol);
    g_autofree char *name = cplus_demangle_v3(stem, DMGL_ANSI);
    return name ? without_details(name) : g_steal_pointer(&stem);
}

const char *psc_name_of_symbol(const char *symbol)
{
    g_autofree char *name = symbol ? demangle(symbol) : NULL;

    return psc_intern(name);
}

const char *psc_symbol_of_function(Dwarf_Die *function)
{
    Dwarf_Attribute name;

    if (dwarf_attr_integrate(function, DW_AT_linkage_name, &name) ||
        dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &name))
        return dwarf_formstring(&name);
    return dwarf_diename(function);
}

/* The entry that declares a function, given a copy, a clone or a definition of it. */
static Dwarf_Die declaration_of(Dwarf_Die *function)
{
    Dwarf_Die declaration = *function;
    Dwarf_Attribute reference;
    Dwarf_Die next;

    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!dwarf_attr(&declaration, DW_AT_abstract_origin, &reference) &&
            !dwarf_attr(&declaration, DW_AT_specification, &reference))
            break;
        if (!dwarf_formref_die(&reference, &next))
            break;
        declaration = next;
    }
    return declaration;
}

/* Steps from a scope into its child that is the entry or holds it. Children lie in order, so this
 * reads no other subtree, unlike dwarf_getscopes_die. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *entry)
{
    Dwarf_Die next;

    if (dwarf_child(scope, scope))
        return false;
    while (!dwarf_siblingof(scope, &next) && next.addr <= entry->addr)
        *scope = next;
    return true;
}

/* What a scope adds to a qualified name; NULL for blocks and for code outlined by OpenMP. */
static const char *own_name(Dwarf_Die *scope)
{
    const char *name = dwarf_diename(scope);

    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : "{lambda}";
    case DW_TAG_module:
    case DW_TAG_subprogram:
        return name && !strchr(name, '.') ? name : NULL;
    default:
        return NULL;
    }
}

static bool is_c(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);

    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* The name made of the enclosing scopes, for functions that have no mangled one. NULL for C, which
 * needs none and is spared the search. */
static const char *name_from_scopes(Dwarf_Die *declaration, int nesting);

static const char *name_of(Dwarf_Die *function, int nesting)
{
    const char *symbol = psc_symbol_of_function(function);

    if (!symbol || nesting > MAX_NESTING)
        return NULL;
    if (g_str_has_prefix(symbol, "_Z") || find_module_mark(symbol))
        return psc_name_of_symbol(symbol);
    Dwarf_Die declaration = declaration_of(function);
    const char *name = name_from_scopes(&declaration, nesting);
    return name ? name : psc_name_of_symbol(symbol);
}

static const char *name_from_scopes(Dwarf_Die *declaration, int nesting)
{
    g_autoptr(GString) name = g_string_new(NULL);
    Dwarf_Die scope;

    if (!dwarf_diecu(declaration, &scope, NULL, NULL) || is_c(&scope))
        return NULL;
    while (scope.addr != declaration->addr && step_towards(&scope, declaration)) {
        bool is_host = scope.addr != declaration->addr && dwarf_tag(&scope) == DW_TAG_subprogram;
        const char *part = is_host ? name_of(&scope, nesting + 1) : own_name(&scope);

        if (part && is_host)
            g_string_assign(name, part);
        else if (part)
            g_string_append_printf(name, "%s%s", name->len ? "::" : "", part);
    }
    return psc_intern(name->str);
}

const char *psc_name_of_function(Dwarf_Die *function)
{
    return name_of(function, 0);
}

bool psc_is_nameless_outline(Dwarf_Die *function)
{
    const char *symbol = psc_symbol_of_function(function);

    return symbol && g_str_has_prefix(symbol, ".omp");
}

const char *psc_name_of_template(const char *name)
{
    g_autoptr(GRegex) arguments = g_regex_new("<(?:[^<>]|(?R))*>", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(arguments, name, -1, 0, "", 0, NULL);

    return psc_intern(bare);
}

bool psc_symbol_is_call(const char *symbol, const char *call)
{
    static const char *const endings[] = {"", "_", "__", "_f08_", "_f08ts_", NULL};
    size_t length = strlen(call);

    if (g_ascii_tolower(*symbol) == 'p')
        symbol++;
    return !g_ascii_strncasecmp(symbol, call, length) && g_strv_contains(endings, symbol + length);
}
