#include "frontend/reach.h"

#include "frontend/allocation.h"
#include "frontend/command.h"
#include "frontend/launcher.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 1 << 20,
    MAX_SCRIPTS = 32,
};

enum source {
    LIST,     /* of hosts */
    HOSTFILE, /* a host at the start of each line */
    APPFILE,  /* more options of the launcher */
    OPAQUE,   /* hosts in a form that we do not read */
};

/* Options, MCA parameters and variables. */
static const struct {
    const char *name;
    enum source source;
} spellings[] = {
    {"^(-H|--?host(s|list)?|(\\w+_MCA_)?(orte|prte)_default_dash_host|LSB_(MCPU_)?HOSTS)(=|$)",
     LIST},
    {"^(-f|--?(default-)?hostfile|--?machine(file)?|(\\w+_MCA_)?(orte|prte)_default_hostfile|"
     "(I_MPI_)?HYDRA_HOST_FILE|PBS_NODEFILE|LSB_DJOB_HOSTFILE|PE_HOSTFILE)(=|$)",
     HOSTFILE},
    {"^--?(app|configfile)(=|$)", APPFILE},
    {"^(--?(rf|rankfile)|(\\w+_MCA_)?(orte_rankfile|rmaps_rank_file_path))(=|$)", OPAQUE},
};

struct scan {
    struct psc_reach reach;
    bool starts_srun;
    GHashTable *read; /* the paths of scripts */
};

static void scan_text(struct scan *scan, const char *text, const char *launcher);

char *psc_read_small_file(const char *path)
{
    struct stat file;
    char *text = NULL;

    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= MAX_FILE_BYTES)
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool is_this_host(const char *name)
{
    const char *own = g_get_host_name();
    size_t length = strcspn(own, ".");

    return psc_word_matches(name, "^(localhost(\\.localdomain)?|127\\.[0-9.]+)$") ||
           (strcspn(name, ".") == length && g_ascii_strncasecmp(name, own, length) == 0);
}

/* Numbers are counts of slots. What is no name at all, such as a script's $HOSTS, could be any. */
static bool lists_other_host(const char *list)
{
    g_auto(GStrv) names = g_strsplit_set(list, ",: \t\r\n", -1);

    for (char **name = names; *name; name++)
        if (strspn(*name, G_CSET_DIGITS) < strlen(*name) && !is_this_host(*name))
            return true;
    return false;
}

/* A file that is not there yet may be written by the script that names it. */
static bool file_lists_other_host(const char *path)
{
    g_autofree char *text = psc_read_small_file(path);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);

    for (char **line = lines; *line; line++) {
        g_strchug(*line);
        (*line)[strcspn(*line, "#: \t")] = '\0';
        if (lists_other_host(*line))
            return true;
    }
    return !text;
}

static void scan_file(struct scan *scan, const char *path, const char *launcher, bool needs_mark)
{
    if (g_hash_table_size(scan->read) == MAX_SCRIPTS || g_hash_table_contains(scan->read, path))
        return;
    g_autofree char *text = psc_read_small_file(path);
    if (!text || (needs_mark && !g_str_has_prefix(text, "#!")))
        return;
    g_hash_table_add(scan->read, g_strdup(path));
    scan_text(scan, text, launcher);
}

static void scan_setting(struct scan *scan, char *const *words)
{
    const char *value = psc_option_value(words);

    for (size_t i = 0; *value && i < G_N_ELEMENTS(spellings); i++) {
        enum source source = spellings[i].source;

        if (!psc_word_matches(words[0], spellings[i].name))
            continue;
        if (source == APPFILE)
            scan_file(scan, value, "mpirun", false);
        else if (source == OPAQUE ||
                 (source == LIST ? lists_other_host : file_lists_other_host)(value))
            scan->reach.other_hosts = true;
    }
}

static void scan_mpirun(struct scan *scan, char *const *words)
{
    g_autoptr(GArray) options = psc_launcher_options(words);

    for (guint i = 0; i < options->len; i++) {
        char *const *option = words + g_array_index(options, guint, i);

        scan_setting(scan, psc_option_setting(option));
    }
}

static void scan_script(struct scan *scan, const char *word, const char *previous)
{
    bool is_shell_input = psc_word_matches(previous, "(^|/)((ba|da|k|z|t?c)?sh|source|\\.)$");
    g_autofree char *program = psc_command_locate(word);

    scan_file(scan, program && !is_shell_input ? program : word, "",
              !is_shell_input && !g_str_has_suffix(word, ".sh"));
}

/* What follows a launcher runs as ranks, and starts no job. */
static void scan_command(struct scan *scan, char *const *words, bool in_script)
{
    for (char *const *word = words; *word; word++) {
        if (psc_is_srun(*word)) {
            scan->starts_srun = true;
            scan->reach.srun_in_script |= in_script;
            return;
        }
        if (psc_is_mpirun(*word)) {
            scan_mpirun(scan, word);
            return;
        }
        if (word > words && psc_word_matches(word[-1], "^-[a-z]*c$") && strpbrk(*word, " \t\n"))
            scan_text(scan, *word, "");
        else if (**word != '-' && strchr(*word, '='))
            scan_setting(scan, word);
        else if (**word != '-' && (!in_script || strpbrk(*word, "./")))
            scan_script(scan, *word, word > words ? word[-1] : "");
    }
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* No parser of any shell: it only has to find launchers and the words after them. `launcher` is
 * put before each command. */
static void scan_text(struct scan *scan, const char *text, const char *launcher)
{
    g_autofree char *plain = replace(text, "(^|[ \t])#.*|\\\\\r?\n|[\"']", "");
    g_auto(GStrv) commands = g_strsplit_set(plain, "\n;|&", -1);

    for (char **command = commands; *command; command++) {
        g_autofree char *whole = g_strjoin(" ", launcher, *command, NULL);
        g_auto(GStrv) words = g_regex_split_simple("[\\s()`]+", g_strstrip(whole), G_REGEX_RAW, 0);

        scan_command(scan, words, true);
    }
}

struct psc_reach psc_reach_of(char *const *line, char **environment)
{
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct scan scan = {.read = read};
    struct psc_allocation job = psc_allocation_of(environment);

    scan_command(&scan, line, false);
    for (char **variable = environment; *variable; variable++)
        if (strstr(*variable, "HOST") || strstr(*variable, "NODE") || strstr(*variable, "_MCA_"))
            scan_setting(&scan, variable);
    /* Outside a job, srun makes an allocation. */
    scan.reach.other_hosts |= job.nodes ? !job.is_local : scan.starts_srun;
    return scan.reach;
}
