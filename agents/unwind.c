#include "agents/unwind.h"

#include "agents/symbols/files.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

/* libdwfl wants ids for the process and the thread, and only hands them back. */
enum {
    ANY_ID = 1
};

struct module {
    char *path;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    bool was_tried;
    Dwfl_Module *loaded;
};

/* One call of psc_unwind. The sample's bounds are read once, since its writer may change them. */
struct walk {
    const struct psc_stack_sample *sample;
    uint64_t pc;
    uint64_t stack_address;
    uint64_t stack_size;
    uint64_t *addresses;
    size_t capacity;
    size_t count;
};

struct psc_unwinder {
    GArray *modules;
    Dwfl *dwfl;
    bool is_attached;
    struct walk walk;
};

/* Unwind tables are in the module itself, and libdwfl's own search would ask debuginfod. */
static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                              const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

static void clear_module(void *module)
{
    g_free(((struct module *)module)->path);
}

struct psc_unwinder *psc_unwinder_create(void)
{
    struct psc_unwinder *unwinder = g_new0(struct psc_unwinder, 1);

    unwinder->modules = g_array_new(FALSE, FALSE, sizeof(struct module));
    g_array_set_clear_func(unwinder->modules, clear_module);
    return unwinder;
}

void psc_unwinder_destroy(struct psc_unwinder *unwinder)
{
    if (!unwinder)
        return;
    dwfl_end(unwinder->dwfl);
    g_array_unref(unwinder->modules);
    g_free(unwinder);
}

static void unload_modules(struct psc_unwinder *unwinder)
{
    g_clear_pointer(&unwinder->dwfl, dwfl_end);
    unwinder->is_attached = false;
    for (guint i = 0; i < unwinder->modules->len; i++) {
        struct module *module = &g_array_index(unwinder->modules, struct module, i);

        module->was_tried = false;
        module->loaded = NULL;
    }
}

void psc_unwinder_add_module(struct psc_unwinder *unwinder, const char *path, uint64_t bias,
                             uint64_t start, uint64_t end)
{
    /* A library may take the addresses of one that the process has closed. */
    for (guint i = unwinder->modules->len; i--;) {
        const struct module *old = &g_array_index(unwinder->modules, struct module, i);

        if (old->start == start && old->end == end && old->bias == bias && !strcmp(old->path, path))
            return;
        if (old->start < end && start < old->end) {
            g_array_remove_index_fast(unwinder->modules, i);
            unload_modules(unwinder);
        }
    }
    struct module module = {.path = g_strdup(path), .bias = bias, .start = start, .end = end};
    g_array_append_val(unwinder->modules, module);
}

static void load_module(struct psc_unwinder *unwinder, struct module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    struct stat status;

    module->was_tried = true;
    if (!unwinder->dwfl)
        unwinder->dwfl = dwfl_begin(&callbacks);
    int fd = unwinder->dwfl ? psc_open_regular(module->path, &status) : -1;
    if (fd < 0)
        return;
    dwfl_report_begin_add(unwinder->dwfl);
    module->loaded =
        dwfl_report_elf(unwinder->dwfl, module->path, module->path, fd, module->bias, true);
    dwfl_report_end(unwinder->dwfl, NULL, NULL);
    if (!module->loaded)
        close(fd);
}

static Dwfl_Module *module_at(struct psc_unwinder *unwinder, uint64_t address)
{
    for (guint i = 0; i < unwinder->modules->len; i++) {
        struct module *module = &g_array_index(unwinder->modules, struct module, i);

        if (address < module->start || address >= module->end)
            continue;
        if (!module->was_tried)
            load_module(unwinder, module);
        return module->loaded;
    }
    return NULL;
}

static bool table_covers(Dwarf_CFI *(*table_of)(Dwfl_Module *, Dwarf_Addr *), Dwfl_Module *module,
                         uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = table_of(module, &bias);
    g_autofree Dwarf_Frame *frame = NULL;

    return table && !dwarf_cfi_addrframe(table, address - bias, &frame);
}

/* Without a table libdwfl would guess that there is a frame pointer, and invent callers. */
static bool can_unwind(struct psc_unwinder *unwinder, uint64_t address)
{
    Dwfl_Module *module = module_at(unwinder, address);

    return module && (table_covers(dwfl_module_eh_cfi, module, address) ||
                      table_covers(dwfl_module_dwarf_cfi, module, address));
}

static pid_t next_thread(Dwfl *dwfl G_GNUC_UNUSED, void *walk, void **thread)
{
    bool is_first = !*thread;

    *thread = walk;
    return is_first ? ANY_ID : 0;
}

static bool read_stack(Dwfl *dwfl G_GNUC_UNUSED, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
    const struct walk *walk = data;
    uint64_t offset = address - walk->stack_address;

    if (offset > walk->stack_size || walk->stack_size - offset < sizeof *word)
        return false;
    memcpy(word, walk->sample->bytes + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
    const struct walk *walk = data;

    /* Stops at the first number that this architecture does not have. */
    for (int i = 0; i < PSC_STACK_REGISTERS; i++)
        if (!dwfl_thread_state_registers(thread, i, 1, &walk->sample->registers[i]))
            break;
    dwfl_thread_state_register_pc(thread, walk->pc);
    return true;
}

static int visit_frame(Dwfl_Frame *frame, void *data)
{
    struct psc_unwinder *unwinder = data;
    struct walk *walk = &unwinder->walk;
    Dwarf_Addr address = 0;

    if (!dwfl_frame_pc(frame, &address, NULL) || !address)
        return DWARF_CB_ABORT;
    bool is_return = walk->count > 0;
    walk->addresses[walk->count++] = address;
    if (walk->count == walk->capacity || !can_unwind(unwinder, address - is_return))
        return DWARF_CB_ABORT;
    return DWARF_CB_OK;
}

size_t psc_unwind(struct psc_unwinder *unwinder, const struct psc_stack_sample *sample,
                  uint64_t *addresses, size_t capacity)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_stack,
                                                    .set_initial_registers = set_registers};
    struct walk *walk = &unwinder->walk;

    if (!capacity)
        return 0;
    *walk =
        (struct walk){sample, sample->pc, sample->address, sample->size, addresses, capacity, 0};
    walk->stack_size = MIN(walk->stack_size, PSC_STACK_BYTES);
    addresses[0] = walk->pc;
    if (!module_at(unwinder, walk->pc))
        return 1;
    /* libdwfl takes the architecture from a module, so this has to wait for the first one. */
    if (!unwinder->is_attached)
        unwinder->is_attached = dwfl_attach_state(unwinder->dwfl, NULL, ANY_ID, &callbacks, walk);
    if (unwinder->is_attached)
        dwfl_getthread_frames(unwinder->dwfl, ANY_ID, visit_frame, unwinder);
    return MAX(walk->count, 1);
}
