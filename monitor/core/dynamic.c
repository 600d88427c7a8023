#include "monitor/core/dynamic.h"

#include "monitor/core/loaded.h"

#include <string.h>

enum {
    HIDDEN_VERSION = 0x8000
};

struct gnu_hash {
    uint32_t buckets, first_symbol, filter_words, filter_shift;
    ElfW(Addr) filter[];
};

struct search {
    const char *name;
    unsigned position, own_position;
    void *found;
};

uintptr_t psc_dynamic_value(const struct dl_phdr_info *info, long tag)
{
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        const ElfW(Dyn) *entry = (const void *)(info->dlpi_addr + part->p_vaddr);
        for (; part->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* The loader has added the bias already, unless the dynamic section is read-only. */
const void *psc_dynamic_table(const struct dl_phdr_info *info, long tag)
{
    uintptr_t address = psc_dynamic_value(info, tag);

    return (const void *)(address && address < info->dlpi_addr ? address + info->dlpi_addr
                                                               : address);
}

static const ElfW(Sym) *
    find_symbol(const struct dl_phdr_info *info, const struct gnu_hash *table, const char *name)
{
    const uint32_t *buckets = (const void *)&table->filter[table->filter_words];
    const uint32_t *hashes = &buckets[table->buckets];
    const ElfW(Sym) *symbols = psc_dynamic_table(info, DT_SYMTAB);
    const ElfW(Half) *versions = psc_dynamic_table(info, DT_VERSYM);
    const char *names = psc_dynamic_table(info, DT_STRTAB);
    uint32_t hash = 5381;

    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    /* The low bit of a hash marks the last symbol of its bucket. */
    for (uint32_t i = table->buckets ? buckets[hash % table->buckets] : 0; i;
         i = hashes[i - table->first_symbol] & 1 ? 0 : i + 1)
        if (symbols[i].st_shndx != SHN_UNDEF && !(versions && versions[i] & HIDDEN_VERSION) &&
            strcmp(names + symbols[i].st_name, name) == 0)
            return &symbols[i];
    return NULL;
}

/* Ends the walk when there is doubt, as with an object that has only the old kind of table. */
static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *search = context;
    const struct gnu_hash *table = psc_dynamic_table(info, DT_GNU_HASH);

    (void)size;
    if (search->position++ <= search->own_position)
        return 0;
    const ElfW(Sym) *symbol = table ? find_symbol(info, table, search->name) : NULL;
    if (!symbol)
        return !table;
    if (search->found || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return 1;
    search->found = (void *)(info->dlpi_addr + symbol->st_value);
    return 0;
}

void *psc_dynamic_sole_function(const char *name)
{
    struct search search = {.name = name, .own_position = psc_object_self()->position};

    return dl_iterate_phdr(visit, &search) ? NULL : search.found;
}
