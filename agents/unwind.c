#include "agents/unwind.h"

#include "agents/symbols/code.h"
#include "agents/symbols/files.h"
#include "agents/symbols/rules.h"
#include "agents/symbols/spans.h"

enum {
    MAX_ADDRESSES = 1 << 18
};

/* The unwind tables of one file, shared by all the unwinders of this process. */
struct tables {
    char *key;
    struct psc_elf_file *file; /* NULL if unreadable */
    struct psc_code *code;
    Dwarf *dwarf; /* opened only for an address that .eh_frame lacks */
    bool was_dwarf_tried;
    GHashTable *rule_at; /* address to one of the rules, or to NULL */
    GHashTable *rules;
};

struct module {
    char *path;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    struct tables *tables; /* NULL until first needed */
};

struct psc_unwinder {
    GPtrArray *modules;
    GArray *spans; /* of the modules; NULL after a change */
};

static GHashTable *shared_tables; /* by key; NULL while there are none */

/* A program may be rebuilt between two of its runs. */
static char *key_of(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return g_strdup(path);
    return g_strdup_printf("%s %ju %jd.%ld", path, (uintmax_t)status.st_ino,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static struct tables *acquire_tables(const char *path)
{
    g_autofree char *key = key_of(path);

    if (!shared_tables)
        shared_tables = g_hash_table_new(g_str_hash, g_str_equal);
    struct tables *tables = g_hash_table_lookup(shared_tables, key);
    if (tables)
        return g_rc_box_acquire(tables);
    tables = g_rc_box_new0(struct tables);
    tables->key = g_steal_pointer(&key);
    tables->file = psc_elf_file_open(path);
    tables->code = tables->file ? psc_code_create(tables->file->elf) : NULL;
    tables->rule_at = g_hash_table_new(NULL, NULL);
    tables->rules =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_hash_table_insert(shared_tables, tables->key, tables);
    return tables;
}

static void clear_tables(void *data)
{
    struct tables *tables = data;

    g_hash_table_remove(shared_tables, tables->key);
    if (!g_hash_table_size(shared_tables))
        g_clear_pointer(&shared_tables, g_hash_table_unref);
    g_hash_table_unref(tables->rules);
    g_hash_table_unref(tables->rule_at);
    dwarf_end(tables->dwarf);
    g_clear_pointer(&tables->code, psc_code_destroy);
    psc_elf_file_close(tables->file);
    g_free(tables->key);
}

/* Code that was built without .eh_frame may have its tables among the debug information. */
static Dwarf_Frame *row_at(struct tables *tables, uint64_t address)
{
    Dwarf_Frame *row = psc_code_frame(tables->code, address);

    if (row)
        return row;
    if (!tables->was_dwarf_tried)
        tables->dwarf = dwarf_begin_elf(tables->file->elf, DWARF_C_READ, NULL);
    tables->was_dwarf_tried = true;
    return dwarf_cfi_addrframe(dwarf_getcfi(tables->dwarf), address, &row) ? NULL : row;
}

static GBytes *read_rule(struct tables *tables, uint64_t address)
{
    g_autofree Dwarf_Frame *row = tables->file ? row_at(tables, address) : NULL;
    g_autoptr(GBytes) rule = row ? psc_rule_compile(row) : NULL;

    if (rule && !g_hash_table_contains(tables->rules, rule))
        g_hash_table_add(tables->rules, g_bytes_ref(rule));
    return rule ? g_hash_table_lookup(tables->rules, rule) : NULL;
}

static GBytes *rule_at(struct tables *tables, uint64_t address)
{
    void *rule = NULL;

    if (g_hash_table_lookup_extended(tables->rule_at, GSIZE_TO_POINTER(address), NULL, &rule))
        return rule;
    if (g_hash_table_size(tables->rule_at) >= MAX_ADDRESSES)
        g_hash_table_remove_all(tables->rule_at);
    rule = read_rule(tables, address);
    g_hash_table_insert(tables->rule_at, GSIZE_TO_POINTER(address), rule);
    return rule;
}

static void free_module(void *data)
{
    struct module *module = data;

    if (module->tables)
        g_rc_box_release_full(module->tables, clear_tables);
    g_free(module->path);
    g_free(module);
}

struct psc_unwinder *psc_unwinder_create(void)
{
    struct psc_unwinder *unwinder = g_new0(struct psc_unwinder, 1);

    unwinder->modules = g_ptr_array_new_with_free_func(free_module);
    return unwinder;
}

void psc_unwinder_destroy(struct psc_unwinder *unwinder)
{
    if (!unwinder)
        return;
    g_clear_pointer(&unwinder->spans, g_array_unref);
    g_ptr_array_unref(unwinder->modules);
    g_free(unwinder);
}

void psc_unwinder_add_module(struct psc_unwinder *unwinder, const char *path, uint64_t bias,
                             uint64_t start, uint64_t end)
{
    g_clear_pointer(&unwinder->spans, g_array_unref);
    /* A library may take the addresses of one that the process has closed. */
    for (guint i = unwinder->modules->len; i--;) {
        const struct module *old = unwinder->modules->pdata[i];

        if (old->start == start && old->end == end && old->bias == bias && !strcmp(old->path, path))
            return;
        if (old->start < end && start < old->end)
            g_ptr_array_remove_index_fast(unwinder->modules, i);
    }
    struct module module = {.path = g_strdup(path), .bias = bias, .start = start, .end = end};
    g_ptr_array_add(unwinder->modules, g_memdup2(&module, sizeof module));
}

static struct module *module_at(struct psc_unwinder *unwinder, uint64_t address)
{
    if (!unwinder->spans) {
        unwinder->spans = psc_spans_create();
        for (guint i = 0; i < unwinder->modules->len; i++) {
            struct module *module = unwinder->modules->pdata[i];

            psc_spans_add(unwinder->spans, module->start, module->end, module);
        }
        psc_spans_sort(unwinder->spans);
    }
    return psc_spans_find(unwinder->spans, address);
}

/* Without a table it stops: to assume a frame pointer would invent callers. */
static bool step_to_caller(struct psc_unwinder *unwinder, struct psc_frame *frame)
{
    /* What follows a call may be another function. */
    uint64_t address = frame->pc - frame->is_at_return;
    struct module *module = module_at(unwinder, address);

    if (!module)
        return false;
    if (!module->tables)
        module->tables = acquire_tables(module->path);
    GBytes *rule = rule_at(module->tables, address - module->bias);
    return rule && psc_rule_apply(rule, frame);
}

size_t psc_unwind(struct psc_unwinder *unwinder, const struct psc_stack_sample *sample,
                  uint64_t *addresses, size_t capacity)
{
    /* The sample's bounds are read once, since its writer may change them. */
    uint64_t size = *(const volatile uint64_t *)&sample->size;
    struct psc_frame frame = {.pc = sample->pc,
                              .stack = sample->bytes,
                              .stack_address = sample->address,
                              .stack_size = MIN(size, PSC_STACK_BYTES)};
    size_t count = 0;

    if (!capacity)
        return 0;
    memcpy(frame.registers, sample->registers, sizeof frame.registers);
    do
        addresses[count++] = frame.pc;
    while (count < capacity && step_to_caller(unwinder, &frame));
    return count;
}
