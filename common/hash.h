/* Hashes that every process of a run computes alike. Needs libc alone. */
#ifndef PSC_COMMON_HASH_H
#define PSC_COMMON_HASH_H

#include <stdint.h>

/* 2^64 divided by the golden ratio: its multiples spread evenly over the top bits. */
#define PSC_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t psc_hash(uint64_t seed, uint64_t value)
{
    uint64_t mixed = seed * PSC_GOLDEN + value + 1;

    mixed = (mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    mixed = (mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return mixed ^ (mixed >> 32);
}

static inline uint64_t psc_hash_text(uint64_t seed, const char *text)
{
    for (; *text; text++)
        seed = psc_hash(seed, (unsigned char)*text);
    return seed;
}

/* An index of `bits` bits (1 to 63). Nearby values get different ones. */
static inline uint64_t psc_spread(uint64_t value, unsigned bits)
{
    return (value * PSC_GOLDEN) >> (64 - bits);
}

#endif
