/* Seeded random numbers (SplitMix64), for simulations, jitter and tests. Never for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state; /* start it at the seed */
};

/* Spreads every bit of the input over the result. */
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t random_next(struct random *random)
{
    return random_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* Returns a number from 0 up to, but not including, `bound`, which must not be 0. */
static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return random_next(random) % bound;
}

/* Returns a number from 0 up to, but not including, 1. */
static inline double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}
