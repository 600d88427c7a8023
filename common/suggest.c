#include "common/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* A longer word is no slip of the finger, and its table would be large. */
enum {
    LONGEST_WORD = 64,
};

static bool is_same(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

static size_t count_edits(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1;
    size_t width = strlen(b) + 1;
    g_autofree size_t *edits = g_new0(size_t, rows * width);

    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t here = i * width + j;
            if (!i || !j) {
                edits[here] = i + j;
                continue;
            }
            size_t best = MIN(edits[here - 1], edits[here - width]) + 1;
            best = MIN(best, edits[here - width - 1] + !is_same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && is_same(a[i - 1], b[j - 2]) && is_same(a[i - 2], b[j - 1]))
                best = MIN(best, edits[here - 2 * width - 2] + 1);
            edits[here] = best;
        }
    }
    return edits[rows * width - 1];
}

const char *psc_nearest(const char *word, const char *const *null_terminated_choices)
{
    size_t length = strlen(word);
    size_t letters = length - strspn(word, "-");
    size_t fewest = G_MAXSIZE;
    const char *nearest = NULL;

    if (!letters || length > LONGEST_WORD)
        return NULL;
    for (const char *const *choice = null_terminated_choices; *choice; choice++) {
        size_t edits = count_edits(word, *choice);
        bool resembles = edits <= letters / 2 || g_ascii_strncasecmp(word, *choice, length) == 0;
        if (resembles && edits < fewest) {
            fewest = edits;
            nearest = *choice;
        }
    }
    return nearest;
}
