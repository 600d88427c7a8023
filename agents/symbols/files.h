/* Opens the files that a measured process names. Any of them may be gone, garbage or no file. */
#ifndef PSC_AGENTS_SYMBOLS_FILES_H
#define PSC_AGENTS_SYMBOLS_FILES_H

#include <libelf.h>
#include <sys/stat.h>

/* A descriptor to read from, or -1 unless the path names a regular file. Never blocks. */
int psc_open_regular(const char *path, struct stat *status);

struct psc_elf_file {
    Elf *elf;
    int fd;      /* -1 for the vdso */
    void *image; /* of the vdso */
    time_t modified;
};

/* NULL unless the path names an ELF file, or is "linux-vdso.so.1": the kernel gives every process
 * the same one, so ours stands in. */
struct psc_elf_file *psc_elf_file_open(const char *path);

/* The file that was split off the module at `path`, or NULL. Looks beside the module and under
 * `root` (/usr/lib/debug), and accepts only a file of the very same build. libdwfl's own search
 * would go on to ask debuginfod. */
struct psc_elf_file *psc_elf_file_open_debug(const struct psc_elf_file *module, const char *path,
                                             const char *root);

/* Accepts NULL. */
void psc_elf_file_close(struct psc_elf_file *file);

#endif
