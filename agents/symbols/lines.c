#include "agents/symbols/lines.h"

#include <dwarf.h>
#include <stdlib.h>

const char *psc_line_path(Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

    if (!path || (*path != '/' && (!folder || *folder != '/')))
        return psc_intern(path);
    g_autofree char *joined = g_build_filename(*path == '/' ? "/" : folder, path, NULL);
    g_autofree char *tidy = g_canonicalize_filename(joined, "/");
    /* After a symbolic link, ".." leads elsewhere than the text says. */
    bool is_astray = strstr(joined, "/../") && !g_file_test(tidy, G_FILE_TEST_EXISTS);
    g_autofree char *real = is_astray ? realpath(joined, NULL) : NULL;
    return psc_intern(real ? real : tidy);
}

uint64_t psc_line_address(Dwarf_Line *row)
{
    Dwarf_Addr address = 0;

    dwarf_lineaddr(row, &address);
    return address;
}

struct psc_place psc_line_place(Dwarf_Die *unit, Dwarf_Line *row)
{
    int line = 0;

    if (dwarf_lineno(row, &line))
        return (struct psc_place){0};
    return (struct psc_place){.file = psc_line_path(unit, dwarf_linesrc(row, NULL, NULL)),
                              .line = MAX(line, 0)};
}

Dwarf_Line *psc_line_numbered(Dwarf_Die *unit, size_t number)
{
    Dwarf_Lines *rows = NULL;
    size_t count = 0;

    dwarf_getsrclines(unit, &rows, &count);
    return number < count ? dwarf_onesrcline(rows, number) : NULL;
}

/* Several rows may share an address: the end of the function before, the function's own line, and
 * the statements that start there. */
Dwarf_Line *psc_line_first_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row;

    for (size_t i = 0; (row = psc_line_numbered(unit, i)); i++) {
        bool is_statement = false;
        bool is_end = false;

        if (psc_line_address(row) == address && !dwarf_linebeginstatement(row, &is_statement) &&
            !dwarf_lineendsequence(row, &is_end) && is_statement && !is_end)
            return row;
    }
    return NULL;
}

bool psc_line_starts_at(Dwarf_Die *unit, uint64_t address)
{
    int line = 0;
    int before = 0;

    /* GCC may start a row for code without a line, and repeats the last line in it. */
    if (!dwarf_lineno(dwarf_getsrc_die(unit, address), &line))
        dwarf_lineno(dwarf_getsrc_die(unit, address - 1), &before);
    return line != before;
}
