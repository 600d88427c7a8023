#include "agents/leaf/space.h"

#include "agents/events.h"
#include "agents/leaf/segment.h"
#include "agents/unwind.h"
#include "common/place.h"

#include <fnmatch.h>

enum {
    MAX_DEPTH = 64,
    MAX_MAPPINGS = 4 * PSC_MAX_MODULES,
};
static const int64_t first_search_pause = 20 * PSC_MS;

struct mapping {
    const char *path;
    uint64_t bias, start, end;
    enum psc_owner owner;
};

struct psc_space {
    const struct psc_segment *segment;
    pid_t pid;
    struct psc_unwinder *unwinder;
    GArray *mappings;
    size_t published; /* the segment's modules that are among them */
    int64_t next_search, search_pause;
};

struct psc_space *psc_space_create(const struct psc_segment *segment, pid_t pid)
{
    struct psc_space *space = g_new(struct psc_space, 1);

    *space = (struct psc_space){.segment = segment,
                                .pid = pid,
                                .unwinder = psc_unwinder_create(),
                                .mappings = g_array_new(false, false, sizeof(struct mapping)),
                                .search_pause = first_search_pause};
    return space;
}

void psc_space_destroy(struct psc_space *space)
{
    if (!space)
        return;
    psc_unwinder_destroy(space->unwinder);
    g_array_unref(space->mappings);
    g_free(space);
}

static enum psc_owner owner_of(const char *path)
{
    static const struct {
        const char *pattern;
        enum psc_owner owner;
    } owners[] = {
        {"libc[.-]*", PSC_OWNER_SYSTEM},    {"libm[.-]*", PSC_OWNER_SYSTEM},
        {"libmvec[.-]*", PSC_OWNER_SYSTEM}, {"libpthread[.-]*", PSC_OWNER_SYSTEM},
        {"ld-*", PSC_OWNER_SYSTEM},         {"linux-vdso*", PSC_OWNER_SYSTEM},
        {"libgcc_s*", PSC_OWNER_SYSTEM},    {"lib*c++[.-]*", PSC_OWNER_SYSTEM},
        {"libgfortran*", PSC_OWNER_SYSTEM}, {"libgomp[.-]*", PSC_OWNER_OPENMP},
        {"libomp[.-]*", PSC_OWNER_OPENMP},  {"libiomp5*", PSC_OWNER_OPENMP},
        {"libmpi[._]*", PSC_OWNER_MPI},     {"libmpich*", PSC_OWNER_MPI},
        {"libmpifort*", PSC_OWNER_MPI},     {"libopen-pal*", PSC_OWNER_MPI},
        {"mca_*", PSC_OWNER_MPI},           {"libpsc_monitor*", PSC_OWNER_MONITOR},
    };
    const char *slash = strrchr(path, '/');

    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        if (fnmatch(owners[i].pattern, slash ? slash + 1 : path, 0) == 0)
            return owners[i].owner;
    return PSC_OWNER_PROGRAM;
}

static void add_mapping(struct psc_space *space, const char *path, uint64_t bias, uint64_t start,
                        uint64_t end)
{
    struct mapping mapping = {psc_intern(path), bias, start, end, owner_of(path)};

    if (!mapping.path || space->mappings->len == MAX_MAPPINGS)
        return;
    g_array_append_val(space->mappings, mapping);
    psc_unwinder_add_module(space->unwinder, path, bias, start, end);
}

/* The newest first: a closed library's addresses can be used again. */
static const struct mapping *mapping_at(const struct psc_space *space, uint64_t address)
{
    for (guint i = space->mappings->len; i-- > 0;) {
        const struct mapping *mapping = &g_array_index(space->mappings, struct mapping, i);
        if (address >= mapping->start && address < mapping->end)
            return mapping;
    }
    return NULL;
}

/* A library that was opened since the monitor last looked is known only to the kernel. */
static void search_for(struct psc_space *space, uint64_t address)
{
    g_autofree char *name = g_strdup_printf("/proc/%d/maps", space->pid);
    g_autofree char *text = NULL;
    const char *file = "";
    uint64_t base = 0;

    if (!g_file_get_contents(name, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        char *rest;
        uint64_t start = g_ascii_strtoull(*line, &rest, 16);
        uint64_t end = g_ascii_strtoull(rest + 1, NULL, 16);
        const char *path = strchr(*line, '/');
        if (path && !g_str_equal(path, file)) {
            file = path;
            base = start;
        }
        if (path && address >= start && address < end)
            add_mapping(space, path, base, base, end);
    }
}

/* Code that was compiled at run time is in no file, so searches that fail become rare. */
static bool discover(struct psc_space *space, uint64_t address)
{
    if (psc_now_ns() < space->next_search)
        return false;
    search_for(space, address);
    if (mapping_at(space, address))
        return true;
    space->search_pause = MIN(2 * space->search_pause, 10 * PSC_SECOND);
    space->next_search = psc_now_ns() + space->search_pause;
    return false;
}

size_t psc_space_unwind(struct psc_space *space, const struct psc_stack_sample *sample,
                        struct psc_owned_frame *frames, size_t capacity)
{
    uint64_t addresses[MAX_DEPTH];
    struct psc_module module;
    size_t count = 0;
    size_t depth;

    for (; psc_segment_module(space->segment, space->published, &module); space->published++)
        add_mapping(space, module.path, module.bias, module.start, module.end);
    do
        depth = psc_unwind(space->unwinder, sample, addresses, MIN(capacity, MAX_DEPTH));
    while (!mapping_at(space, addresses[depth - 1]) && discover(space, addresses[depth - 1]));
    for (const struct mapping *mapping;
         count < depth && (mapping = mapping_at(space, addresses[count])); count++)
        frames[count] =
            (struct psc_owned_frame){{mapping->path, addresses[count] - mapping->bias + !count},
                                     addresses[count],
                                     mapping->owner};
    return count;
}
