#include "frontend/launcher.h"

#include "frontend/command.h"

#include <string.h>

static const char two_values[] = "^--?(g?mca|pmixmca|prtemca|g?env)$";
/* Their value may well be the name of a command, as a partition called "test" is. */
static const char named_value[] =
    "^(-[AHJpqwx]|--?(account|bootstrap(-exec)?|hosts?|job-name|launch(er|er-exec|-agent)|nodelist|"
    "partition|qos|(task-)?(pro|epi)log))$";

bool psc_word_matches(const char *word, const char *pattern)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

bool psc_is_mpirun(const char *word)
{
    return psc_word_matches(word, "(^|/)(mpirun|mpiexec|orterun|prterun|oshrun)([._-][^/]*)?$|"
                                  "^\\$\\{?\\w*(?i:mpirun|mpiexec)\\w*\\}?$");
}

bool psc_is_srun(const char *word)
{
    return psc_word_matches(word, "(^|/)srun$");
}

static bool is_executable(const char *word)
{
    g_autofree char *path = psc_command_locate(word);

    return path != NULL;
}

static guint count_values(char *const *option)
{
    if (!option[1] || strchr(option[0], '='))
        return 0;
    if (psc_word_matches(option[0], two_values))
        return option[2] && !strchr(option[1], '=') ? 2 : 1;
    return psc_word_matches(option[0], named_value) ||
           (option[1][0] != '-' && !is_executable(option[1]));
}

GArray *psc_launcher_options(char *const *words)
{
    GArray *options = g_array_new(false, false, sizeof(guint));
    bool before_program = true;

    for (guint i = 1; words[i]; i++) {
        if (g_str_equal(words[i], ":")) {
            before_program = true;
        } else if (before_program && words[i][0] == '-') {
            g_array_append_val(options, i);
            i += count_values(words + i);
        } else if (words[i][0] != '$') { /* a script's variable may hold more options */
            before_program = false;
        }
    }
    return options;
}

const char *psc_option_value(char *const *words)
{
    const char *equals = strchr(words[0], '=');

    if (equals)
        return equals + 1;
    return words[1] ? words[1] : "";
}
