#include "agents/symbols/symtab.h"

#include "agents/symbols/spans.h"

#include <gelf.h>

struct psc_symtab {
    Elf *module;
    Elf *debug;
    GArray *functions;  /* spans owned by their names */
    GHashTable *starts; /* name to address */
};

struct psc_symtab *psc_symtab_create(Elf *module, Elf *debug)
{
    struct psc_symtab *symtab = g_new(struct psc_symtab, 1);

    *symtab = (struct psc_symtab){.module = module, .debug = debug};
    return symtab;
}

void psc_symtab_destroy(struct psc_symtab *symtab)
{
    g_clear_pointer(&symtab->functions, g_array_unref);
    g_clear_pointer(&symtab->starts, g_hash_table_unref);
    g_free(symtab);
}

static void read_section(GArray *functions, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        char *name = elf_strptr(elf, strings, symbol.st_name);
        if (name)
            psc_spans_add(functions, symbol.st_value, symbol.st_value + symbol.st_size, name);
    }
}

static void read_table(GArray *functions, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; !functions->len && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            read_section(functions, elf, elf_getdata(section, NULL), header.sh_link);
}

static const GArray *functions_of(struct psc_symtab *symtab)
{
    if (!symtab->functions) {
        symtab->functions = psc_spans_create();
        read_table(symtab->functions, symtab->module, SHT_SYMTAB);
        read_table(symtab->functions, symtab->debug, SHT_SYMTAB);
        read_table(symtab->functions, symtab->module, SHT_DYNSYM);
        psc_spans_sort(symtab->functions);
    }
    return symtab->functions;
}

const char *psc_symtab_name(struct psc_symtab *symtab, uint64_t address)
{
    return psc_spans_find(functions_of(symtab), address);
}

uint64_t psc_symtab_address(struct psc_symtab *symtab, const char *name)
{
    if (!symtab->starts) {
        const GArray *functions = functions_of(symtab);

        symtab->starts = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < functions->len; i++) {
            const struct psc_span *span = &g_array_index(functions, struct psc_span, i);

            if (!g_hash_table_insert(symtab->starts, span->owner, GSIZE_TO_POINTER(span->start)))
                g_hash_table_insert(symtab->starts, span->owner, NULL);
        }
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(symtab->starts, name));
}
