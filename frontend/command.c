#include "frontend/command.h"

#include "frontend/launcher.h"
#include "frontend/status.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The code of such an error is the exit status. */
#define COMMAND_ERROR g_quark_from_static_string("psc-command")

/* 0 for an executable file, or the errno that exec would give. */
static int try_file(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

char *psc_command_locate(const char *word)
{
    char *path = g_find_program_in_path(word);

    if (path || try_file(word) != 0)
        return path;
    return g_build_filename(".", word, NULL);
}

bool psc_command_check(const char *program, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);

    if (path)
        return true;
    return psc_command_fail(error, program, strchr(program, '/') ? try_file(program) : ENOENT);
}

bool psc_command_check_line(char *const *line, bool other_hosts, GError **error)
{
    const char *program = other_hosts ? NULL : psc_mpirun_program(line);
    /* Open MPI also looks beside itself. */
    g_autofree char *launcher = program ? psc_command_locate(line[0]) : NULL;
    g_autofree char *folder = launcher ? g_path_get_dirname(launcher) : NULL;
    g_autofree char *beside = folder ? g_build_filename(folder, program, NULL) : NULL;
    g_autofree char *found = program ? psc_command_locate(program) : NULL;

    return psc_command_check(line[0], error) &&
           (!beside || found || try_file(beside) == 0 || psc_command_check(program, error));
}

static char *explain_absence(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);

    if (path)
        return g_strdup("its interpreter is missing (check the #! line, also for a DOS line end)");
    if (strchr(program, '/'))
        return g_strdup(g_strerror(ENOENT));
    if (try_file(program) == 0)
        return g_strdup_printf("command not found; did you mean ./%s?", program);
    return g_strdup("command not found");
}

bool psc_command_fail(GError **error, const char *program, int failure)
{
    bool absent = failure == ENOENT;
    g_autofree char *reason = absent ? explain_absence(program) : g_strdup(g_strerror(failure));

    g_set_error(error, COMMAND_ERROR, absent ? PSC_STATUS_NOT_FOUND : PSC_STATUS_CANNOT_RUN,
                "cannot run '%s': %s", program, reason);
    return false;
}

int psc_command_status(const GError *error)
{
    return error->domain == COMMAND_ERROR ? error->code : PSC_STATUS_TOOL_FAILED;
}

char *psc_command_format(char *const *words)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);

    for (char *const *word = words; *word; word++) {
        bool is_plain = **word && strspn(*word, plain) == strlen(*word);
        g_autofree char *quoted = is_plain ? g_strdup(*word) : g_shell_quote(*word);

        g_string_append_printf(line, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(line, FALSE);
}
