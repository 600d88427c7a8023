#include "agents/symbols/sources.h"

#include "agents/symbols/files.h"

#include <stdbool.h>
#include <unistd.h>

enum {
    MAX_SOURCE_BYTES = 16 << 20
};

struct psc_sources {
    time_t built;
    GHashTable *files; /* by interned path */
};

enum psc_language psc_language_of(const char *path)
{
    static const char *const fixed_form[] = {".f", ".for", ".ftn", ".fpp", ".f77", NULL};
    static const char *const free_form[] = {".f90", ".f95", ".f03", ".f08", NULL};
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);

    if (g_strv_contains(fixed_form, extension))
        return PSC_LANGUAGE_FIXED_FORTRAN;
    return g_strv_contains(free_form, extension) ? PSC_LANGUAGE_FREE_FORTRAN : PSC_LANGUAGE_OTHER;
}

static void free_source(void *data)
{
    struct psc_source *source = data;

    g_clear_pointer(&source->directives, g_array_unref);
    g_clear_pointer(&source->statements, g_array_unref);
    g_strfreev(source->lines);
    g_free(source);
}

struct psc_sources *psc_sources_create(time_t built)
{
    struct psc_sources *sources = g_new(struct psc_sources, 1);

    *sources = (struct psc_sources){built, g_hash_table_new_full(NULL, NULL, NULL, free_source)};
    return sources;
}

void psc_sources_destroy(struct psc_sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static char **read_lines(const char *path, time_t built)
{
    struct stat status;
    int fd = psc_open_regular(path, &status);
    bool is_believed = fd >= 0 && status.st_mtime <= built && status.st_size <= MAX_SOURCE_BYTES;
    ssize_t size = is_believed ? status.st_size : 0;
    g_autofree char *text = g_malloc0(size + 1);

    if (size && read(fd, text, size) != size)
        *text = '\0';
    if (fd >= 0)
        close(fd);
    return g_strsplit_set(text, "\n", -1);
}

struct psc_source *psc_sources_get(struct psc_sources *sources, const char *path)
{
    struct psc_source *source = g_hash_table_lookup(sources->files, path);

    if (!source) {
        source = g_new0(struct psc_source, 1);
        source->language = psc_language_of(path);
        source->lines = read_lines(path, sources->built);
        g_hash_table_insert(sources->files, (void *)path, source);
    }
    return source;
}
