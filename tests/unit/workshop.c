#include "tests/unit/workshop.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

char *sources;
char *folder;
char *program;

const char *shell(const char *commands)
{
    const char *argv[] = {"sh", "-ec", commands, NULL};
    g_autofree char *output = NULL;
    int status = -1;

    g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                 &status, NULL);
    if (status)
        fail_msg("failed: %s", commands);
    return g_intern_string(output);
}

void need(const char *tool)
{
    char *path = g_find_program_in_path(tool);

    if (!path)
        skip();
    g_free(path);
}

int make_folder(void **state G_GNUC_UNUSED)
{
    const char *top = g_getenv("PSC_SOURCE");
    g_autofree char *path = g_build_filename(top ? top : ".", "tests/programs/symbols", NULL);

    sources = realpath(path, NULL);
    folder = g_dir_make_tmp("psc symbols XXXXXX", NULL);
    if (!sources || !folder)
        return -1;
    program = g_build_filename(folder, "program", NULL);
    g_setenv("S", sources, TRUE);
    return 0;
}

int remove_folder(void **state G_GNUC_UNUSED)
{
    if (folder)
        shell("find . -mindepth 1 -delete");
    return folder ? g_rmdir(folder) : 0;
}
