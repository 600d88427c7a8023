#include "frontend/launcher.h"

#include "frontend/command.h"

#include <string.h>

/* The options whose values need not be guessed. */
static const struct known_option {
    const char *names;
    guint values;
    bool is_plain; /* in mpirun, it has no say in where the program is looked for */
} known_options[] = {
    {"^--?(oversubscribe|allow-run-as-root|use-hwthread-cpus)$", 0, true},
    {"^--?(n|np|c|bind-to|map-by)$", 1, true},
    /* Their value may well be the name of a command, as a partition called "test" is. */
    {"^(-[AHJpqwx]|--?(account|bootstrap(-exec)?|hosts?|job-name|launch(er|er-exec|-agent)|"
     "nodelist|partition|qos|(task-)?(pro|epi)log))$",
     1, false},
    {"^--?(g?mca|pmixmca|prtemca|g?env)$", 2, false},
};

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

static const struct known_option *find_option(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_options); i++)
        if (psc_word_matches(word, known_options[i].names))
            return &known_options[i];
    return NULL;
}

static guint count_values(char *const *option)
{
    const struct known_option *known = find_option(option[0]);

    if (!option[1] || strchr(option[0], '='))
        return 0;
    if (!known)
        return option[1][0] != '-' && !is_executable(option[1]);
    return known->values == 2 && (!option[2] || strchr(option[1], '=')) ? 1 : known->values;
}

const char *psc_mpirun_program(char *const *words)
{
    char *const *word = words + 1;

    if (!psc_is_mpirun(words[0]))
        return NULL;
    for (; *word && **word == '-'; word += 1 + count_values(word)) {
        const struct known_option *known = find_option(*word);
        if (!known || !known->is_plain)
            return NULL;
    }
    return word > words + 1 ? *word : NULL;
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

char *const *psc_option_setting(char *const *words)
{
    return words + (words[1] && g_str_has_suffix(words[0], "mca"));
}

const char *psc_option_value(char *const *words)
{
    const char *equals = strchr(words[0], '=');

    if (equals)
        return equals + 1;
    return words[1] ? words[1] : "";
}
