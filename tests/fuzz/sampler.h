/* Made-up stacks, and a sampler that hands them out in place of the kernel's. */
#ifndef PSC_TESTS_FUZZ_SAMPLER_H
#define PSC_TESTS_FUZZ_SAMPLER_H

#include "proto/stack.h"
#include "tests/fuzz/input.h"

/* Takes the bytes, which every thread's samples are made up from. Without any, sampling fails. */
void sampler_set_script(GBytes *bytes);

/* Mostly one in the code of the program that tests/fuzz/run builds. */
uint64_t make_up_address(struct input *input);
void make_up_stack(struct input *input, struct psc_stack_sample *sample);

#endif
