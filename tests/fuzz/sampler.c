/* Stands in for the kernel's sampling, so that the input alone says what threads have run. */
#include "tests/fuzz/sampler.h"

#include "agents/events.h"
#include "agents/sampler/sampler.h"
#include "common/clock.h"

enum {
    SAMPLES_PER_READ = 16,
    STACK_WORDS = 32,
};

static GBytes *script;

struct psc_sampler {
    struct input input;
};

void sampler_set_script(GBytes *bytes)
{
    g_bytes_unref(script);
    script = bytes;
}

uint64_t make_up_address(struct input *input)
{
    /* Where a linker puts the code of a small program. */
    return input_choice(input, 4) ? 0x1000 + 4 * input_choice(input, 256) : input_number(input);
}

void make_up_stack(struct input *input, struct psc_stack_sample *sample)
{
    uint64_t *words = (uint64_t *)sample->bytes;

    sample->pc = make_up_address(input);
    sample->size = STACK_WORDS * sizeof *words;
    for (unsigned left = input_choice(input, 4); left > 0; left--)
        words[input_choice(input, STACK_WORDS)] = make_up_address(input);
}

bool psc_sampler_warm_up(void)
{
    return true;
}

struct psc_sampler *psc_sampler_create(pid_t process, pid_t thread, int64_t period_ns,
                                       GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = script ? g_bytes_get_data(script, &size) : NULL;

    (void)process, (void)thread, (void)period_ns;
    if (size)
        return g_memdup2(&(struct psc_sampler){{bytes, bytes + size}}, sizeof(struct psc_sampler));
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_PERM, "the input has none");
    return NULL;
}

void psc_sampler_destroy(struct psc_sampler *sampler)
{
    g_free(sampler);
}

void psc_sampler_set_period(struct psc_sampler *sampler, int64_t period_ns)
{
    (void)sampler, (void)period_ns;
}

void psc_sampler_read(struct psc_sampler *sampler, psc_sample_handler *handler, void *context)
{
    struct input *input = &sampler->input;

    for (int i = 0; i < SAMPLES_PER_READ && input->next < input->end; i++) {
        g_autofree struct psc_stack_sample *stack = g_new0(struct psc_stack_sample, 1);
        struct psc_sample sample = {.time = psc_now_ns() - input_choice(input, 32) * PSC_MS};
        sample.weight = input_choice(input, 256) * PSC_MS;
        sample.stack = input_choice(input, 8) ? stack : NULL;
        make_up_stack(input, stack);
        handler(&sample, context);
    }
}

int64_t psc_sampler_patience(const struct psc_sampler *sampler)
{
    (void)sampler;
    return PSC_SECOND;
}
