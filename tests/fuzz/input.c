#include "tests/fuzz/input.h"

#include "common/rankset.h"

#include <float.h>
#include <math.h>

#define ONE_OF(input, values) (values)[input_choice(input, G_N_ELEMENTS(values))]

unsigned input_choice(struct input *input, unsigned count)
{
    return input->next < input->end ? *input->next++ % count : 0;
}

static uint64_t any_bits(struct input *input)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < sizeof bits; i++)
        bits = bits << 8 | input_choice(input, 256);
    return bits;
}

uint64_t input_number(struct input *input)
{
    unsigned kind = input_choice(input, 16);

    if (kind < 12)
        return kind % 4;
    if (kind == 12)
        return input_choice(input, 256);
    if (kind == 13)
        return any_bits(input);
    uint64_t power = UINT64_C(1) << input_choice(input, 64);
    return kind == 14 ? power : input_choice(input, 2) ? power - 1 : -power;
}

double input_real(struct input *input)
{
    static const double reals[] = {0,       1,        0.5,      1e3,       5e5,
                                   1e6,     1e9,      1e12,     -1,        NAN,
                                   DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, DBL_TRUE_MIN};

    return input_choice(input, 4) ? ONE_OF(input, reals) : (double)input_number(input);
}

GBytes *input_bytes(struct input *input)
{
    size_t wanted = input_choice(input, 64);
    size_t size = MIN(wanted, (size_t)(input->end - input->next));

    input->next += size;
    return g_bytes_new(input->next - size, size);
}

char *input_text(struct input *input)
{
    static const char *const texts[] = {"",
                                        "MpiTime",
                                        "LateSender",
                                        "LateSender",
                                        "LateSender",
                                        "WaitAtBarrier",
                                        "SmallMessages",
                                        "Hang",
                                        "MpiPolling",
                                        "MPI_Recv",
                                        "MPI_Send",
                                        "/src/a.c",
                                        "OmpSerialCode",
                                        "OmpImbalanceLoop",
                                        "LoadImbalance",
                                        "SharedCore",
                                        "main loop",
                                        "<&\"]]>%n",
                                        "\033[2J\r\n\xff"};

    if (input_choice(input, 8))
        return g_strdup(ONE_OF(input, texts));
    g_autoptr(GBytes) bytes = input_bytes(input);
    return g_bytes_get_size(bytes)
               ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
               : g_strdup("");
}

GBytes *input_ranks(struct input *input)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();

    if (input_choice(input, 8) == 7)
        return input_bytes(input);
    for (unsigned left = input_choice(input, 3); left > 0; left--) {
        int first = (int)(input_number(input) % PSC_MAX_RANKS);
        int last = first + (int)(input_number(input) % (uint64_t)(PSC_MAX_RANKS - first));
        psc_rankset_add_range(ranks, (struct psc_range){first, last, 1});
    }
    return psc_rankset_encode(ranks);
}
