/* Turns a fuzzer's bytes into choices and values. Any bytes are a valid script, and small or
 * extreme values are likely, so that a short run without seeds gets deep. Past the end, all is
 * zero. */
#ifndef PSC_TESTS_FUZZ_INPUT_H
#define PSC_TESTS_FUZZ_INPUT_H

#include <glib.h>
#include <stdint.h>

struct input {
    const uint8_t *next, *end;
};

/* Below `count`, which is at most 256. */
unsigned input_choice(struct input *input, unsigned count);
uint64_t input_number(struct input *input);
double input_real(struct input *input);
/* The caller frees each. */
char *input_text(struct input *input);
GBytes *input_ranks(struct input *input);
GBytes *input_bytes(struct input *input);

#endif
