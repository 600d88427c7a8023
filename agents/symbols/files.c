#include "agents/symbols/files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

/* What ties a debug file to its module: the build id, or else the debug link's checksum. */
struct build {
    const unsigned char *id;
    ssize_t id_size;
    GElf_Word checksum;
};

int psc_open_regular(const char *path, struct stat *status)
{
    /* Merely opening a device or a FIFO has effects, so look first as well as afterwards. */
    if (stat(path, status) < 0 || !S_ISREG(status->st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 && (fstat(fd, status) < 0 || !S_ISREG(status->st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

static struct psc_elf_file open_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    /* The section headers come last. */
    size_t size = header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0;
    void *image = g_memdup2(header, size);

    return (struct psc_elf_file){.elf = elf_memory(image, size), .fd = -1, .image = image};
}

static struct psc_elf_file open_on_disk(const char *path)
{
    struct stat status;
    int fd = psc_open_regular(path, &status);

    if (fd < 0)
        return (struct psc_elf_file){.fd = -1};
    return (struct psc_elf_file){
        .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL), .fd = fd, .modified = status.st_mtime};
}

struct psc_elf_file *psc_elf_file_open(const char *path)
{
    struct psc_elf_file *file = g_new(struct psc_elf_file, 1);

    elf_version(EV_CURRENT);
    *file = strcmp(path, "linux-vdso.so.1") ? open_on_disk(path) : open_vdso();
    if (elf_kind(file->elf) != ELF_K_ELF)
        g_clear_pointer(&file, psc_elf_file_close);
    return file;
}

void psc_elf_file_close(struct psc_elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->image);
    g_free(file);
}

static bool is_of_build(Elf *elf, const struct build *build)
{
    if (build->id_size > 0) {
        const void *id = NULL;

        return dwelf_elf_gnu_build_id(elf, &id) == build->id_size &&
               !memcmp(id, build->id, build->id_size);
    }
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == build->checksum;
}

static void add_build_id_path(GPtrArray *paths, const struct build *build, const char *root)
{
    GString *path = g_string_new(root);

    g_string_append(path, "/.build-id/");
    for (ssize_t i = 0; i < build->id_size; i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", build->id[i]);
    g_string_append(path, ".debug");
    g_ptr_array_add(paths, g_string_free(path, FALSE));
}

static void add_link_paths(GPtrArray *paths, const char *module, const char *link, const char *root)
{
    g_autofree char *target = realpath(module, NULL);
    g_autofree char *folder = g_path_get_dirname(target ? target : module);

    /* The debug file may have the module's own name, so the module's folder comes last. */
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(root, folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
}

struct psc_elf_file *psc_elf_file_open_debug(const struct psc_elf_file *module, const char *path,
                                             const char *root)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    struct build build = {0};
    const char *link = dwelf_elf_gnu_debuglink(module->elf, &build.checksum);

    build.id_size = dwelf_elf_gnu_build_id(module->elf, (const void **)&build.id);
    if (build.id_size > 0)
        add_build_id_path(paths, &build, root);
    if (link)
        add_link_paths(paths, path, link, root);
    for (guint i = 0; i < paths->len; i++) {
        struct psc_elf_file *file = psc_elf_file_open(paths->pdata[i]);

        if (file && is_of_build(file->elf, &build))
            return file;
        psc_elf_file_close(file);
    }
    return NULL;
}
