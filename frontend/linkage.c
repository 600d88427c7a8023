#include "frontend/linkage.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static void read_loader(Elf *elf, struct psc_linkage *linkage)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *path =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        if (path)
            linkage->loader = g_strndup(path->d_buf, path->d_size);
        return;
    }
}

static void read_libraries(Elf *elf, struct psc_linkage *linkage)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Dyn entry;

        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
            const char *name =
                entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
            if (name)
                g_ptr_array_add(linkage->libraries, g_strdup(name));
        }
    }
}

struct psc_linkage *psc_linkage_read(const char *path)
{
    struct psc_linkage *linkage = g_new0(struct psc_linkage, 1);
    /* Without O_NONBLOCK, a named pipe would hold us here. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    linkage->libraries = g_ptr_array_new_with_free_func(g_free);
    if (descriptor < 0)
        return linkage;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header)) {
        read_loader(elf, linkage);
        read_libraries(elf, linkage);
        /* A shared library has no loader either, but it needs other libraries or has no entry. */
        linkage->is_static = !linkage->loader && linkage->libraries->len == 0 && header.e_entry;
    }
    elf_end(elf);
    close(descriptor);
    return linkage;
}

void psc_linkage_destroy(struct psc_linkage *linkage)
{
    g_free(linkage->loader);
    g_ptr_array_unref(linkage->libraries);
    g_free(linkage);
}

void psc_linkage_add_indirect(struct psc_linkage *linkage, const char *path)
{
    const char *arguments[] = {linkage->loader, "--list", path, NULL};
    g_autofree char *listing = NULL;

    if (!linkage->loader ||
        !g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                      &listing, NULL, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *arrow = strstr(g_strchug(*line), " => ");

        if (arrow)
            g_ptr_array_add(linkage->libraries, g_strndup(*line, arrow - *line));
    }
}
