#include "monitor/core/weak.h"

#include "monitor/core/dynamic.h"
#include "monitor/core/loaded.h"
#include "monitor/core/next.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_REFERENCES = 512
};

struct reference {
    void **where;
    const char *name;
    bool read_only;
};

struct survey {
    const struct psc_object *self;
    struct reference references[MAX_REFERENCES];
    size_t count;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

static const ElfW(Phdr) *
    find_part(const struct dl_phdr_info *info, unsigned type, const void *holding)
{
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == type &&
            (uintptr_t)holding - info->dlpi_addr - part->p_vaddr < part->p_memsz)
            return part;
    return NULL;
}

static void note_reference(struct survey *survey, const struct dl_phdr_info *info, void **where,
                           const char *name)
{
    const ElfW(Phdr) *load = find_part(info, PT_LOAD, where);
    const ElfW(Phdr) *relro = find_part(info, PT_GNU_RELRO, where);

    if (!load || !(load->p_flags & PF_W) || survey->count == MAX_REFERENCES)
        return;
    survey->references[survey->count++] = (struct reference){
        where, name,
        relro && (uintptr_t)where < page_of(info->dlpi_addr + relro->p_vaddr + relro->p_memsz)};
}

static int survey_object(struct dl_phdr_info *info, size_t size, void *context)
{
    struct survey *survey = context;
    const ElfW(Rela) *relocations = psc_dynamic_table(info, DT_RELA);
    const ElfW(Sym) *symbols = psc_dynamic_table(info, DT_SYMTAB);
    const char *names = psc_dynamic_table(info, DT_STRTAB);
    size_t count = psc_dynamic_value(info, DT_RELASZ) / sizeof *relocations;

    (void)size;
    /* The first DT_RELACOUNT relocations name no symbol. */
    for (size_t i = psc_dynamic_value(info, DT_RELACOUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        void **where = (void **)(info->dlpi_addr + relocations[i].r_offset);
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            psc_object_holds(survey->self, *where))
            note_reference(survey, info, where, names + symbol->st_name);
    }
    return 0;
}

static void clear(const struct reference *reference)
{
    void *page = (void *)page_of((uintptr_t)reference->where);

    if (reference->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) < 0)
        return;
    *reference->where = NULL;
    if (reference->read_only)
        mprotect(page, 1, PROT_READ);
}

__attribute__((constructor)) void psc_weak_references_restore(void)
{
    PSC_KEEP_ERRNO;
    struct survey survey;

    survey.self = psc_object_self();
    survey.count = 0;
    /* Symbols are looked up afterwards: inside the walk, the loader's locks would nest wrongly. */
    dl_iterate_phdr(survey_object, &survey);
    for (size_t i = 0; i < survey.count; i++)
        if (!psc_lookup(survey.references[i].name, survey.references[i].where))
            clear(&survey.references[i]);
}
