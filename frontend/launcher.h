/* Reading a launcher's words: which launcher it is, and where its options end. */
#ifndef PSC_FRONTEND_LAUNCHER_H
#define PSC_FRONTEND_LAUNCHER_H

#include <glib.h>
#include <stdbool.h>

/* Whether a word, which may be any bytes, has a match of the regular expression. */
bool psc_word_matches(const char *word, const char *pattern);

/* Also under another MPI's name for it, or as a script's $MPIRUN. */
bool psc_is_mpirun(const char *word);
bool psc_is_srun(const char *word);

/* The indices (guint) of the words that are options of the launcher in words[0], in each section
 * of an MPMD line. The programs' own options are left out. Launchers have too many options to
 * list, so an executable file is taken for the program unless its place says otherwise. */
GArray *psc_launcher_options(char *const *words);

/* The program behind mpirun and some of its commonest options. NULL for any other line. */
const char *psc_mpirun_program(char *const *words);

/* The option in words[0] or, behind --mca and its like, the parameter that it sets. */
char *const *psc_option_setting(char *const *words);

/* The value of the option in words[0], after '=' or in the next word; "" if there is none. */
const char *psc_option_value(char *const *words);

#endif
