#include "agents/symbols/code.h"

#include <dwarf.h>
#include <gelf.h>
#include <glib.h>

/* .eh_frame_hdr as every linker writes it. Its entries follow, sorted by their start. */
struct index_header {
    unsigned char format[4];
    int32_t frames;
    uint32_t count;
};

struct index_entry {
    int32_t start; /* from the header */
    int32_t frame;
};

struct psc_code {
    Elf *elf;
    Dwarf_CFI *frames; /* may be NULL */
    uint64_t index_address;
    const unsigned char *entries;
    size_t entry_count;
};

const unsigned char *psc_code_bytes(const struct psc_code *code, uint64_t address, size_t *size)
{
    size_t file_size = 0;
    const char *file = elf_rawfile(code->elf, &file_size);
    GElf_Phdr segment;

    for (int i = 0; file && gelf_getphdr(code->elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;

        if (segment.p_type != PT_LOAD || offset >= segment.p_filesz ||
            segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset)
            continue;
        *size = segment.p_filesz - offset;
        return (const unsigned char *)file + segment.p_offset + offset;
    }
    return NULL;
}

static void read_index(struct psc_code *code, uint64_t address)
{
    static const unsigned char format[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                           DW_EH_PE_datarel | DW_EH_PE_sdata4};
    struct index_header header;
    size_t size = 0;
    const unsigned char *bytes = psc_code_bytes(code, address, &size);

    if (!bytes || size < sizeof header || memcmp(bytes, format, sizeof format))
        return;
    memcpy(&header, bytes, sizeof header);
    code->index_address = address;
    code->entries = bytes + sizeof header;
    code->entry_count = MIN(header.count, (size - sizeof header) / sizeof(struct index_entry));
}

struct psc_code *psc_code_create(Elf *elf)
{
    struct psc_code *code = g_new(struct psc_code, 1);
    GElf_Phdr segment;

    *code = (struct psc_code){.elf = elf, .frames = dwarf_getcfi_elf(elf)};
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            read_index(code, segment.p_vaddr);
    return code;
}

void psc_code_destroy(struct psc_code *code)
{
    g_clear_pointer(&code->frames, dwarf_cfi_end);
    g_free(code);
}

Dwarf_Frame *psc_code_frame(const struct psc_code *code, uint64_t address)
{
    Dwarf_Frame *frame = NULL;

    return dwarf_cfi_addrframe(code->frames, address, &frame) ? NULL : frame;
}

static uint64_t start_of_entry(const struct psc_code *code, size_t number)
{
    struct index_entry entry;

    memcpy(&entry, code->entries + number * sizeof entry, sizeof entry);
    return code->index_address + entry.start;
}

/* libdw tells whether a function covers the address, but not where that function starts. */
struct psc_function psc_code_function(const struct psc_code *code, uint64_t address)
{
    g_autofree Dwarf_Frame *frame = psc_code_frame(code, address);
    size_t low = 0;
    size_t high = frame ? code->entry_count : 0;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (start_of_entry(code, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return (struct psc_function){0};
    return (struct psc_function){start_of_entry(code, low - 1),
                                 low < code->entry_count ? start_of_entry(code, low) : UINT64_MAX};
}
