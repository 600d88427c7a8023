/* Makes up messages that are well formed, whatever they say. */
#ifndef PSC_TESTS_FUZZ_MESSAGE_H
#define PSC_TESTS_FUZZ_MESSAGE_H

#include "proto/messages.pb-c.h"
#include "tests/fuzz/input.h"

/* The frame lives in the arena. Its kind is the field of that number, or any for 0. */
Psc__Frame *make_up_frame(struct input *input, Psc__Frame__ContentCase kind, GPtrArray *arena);

#endif
