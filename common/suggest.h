/* "Did you mean ...?" */
#ifndef PSC_COMMON_SUGGEST_H
#define PSC_COMMON_SUGGEST_H

/* The choice that is the fewest edits from the word, whatever the letter case; the first of
 * equals. A swap of two neighbouring letters is one edit. NULL if no choice resembles the word,
 * that is, if the edits exceed half its letters and it starts no choice. */
const char *psc_nearest(const char *word, const char *const *null_terminated_choices);

#endif
