/*
 * Random orders. A short run prepares only the steps that it will take and a
 * bounded stretch before them. Walking that stretch leaves a cache of up to
 * 8 MiB as a long run has it; a larger one is filled by map_checked().
 */

#ifndef WORKLOADS_RUNTIME_ORDER_H
#define WORKLOADS_RUNTIME_ORDER_H

#include "internal.h"

#define ROUNDS 3

/* A random permutation of 0..count-1 whose elements can be computed singly. */
struct permutation
{
    uint64_t count;
    uint64_t mask;
    unsigned shift;
    uint64_t offset;
    uint64_t multipliers[ROUNDS];
};

/* SplitMix64, by Steele, Lea and Flood. */
static inline uint64_t
next_random(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline struct permutation
make_permutation(uint64_t count)
{
    unsigned bits = 64 - __builtin_clzll(count - 1);
    uint64_t state = options.seed;
    struct permutation p = {
        .count = count,
        .mask = (UINT64_C(1) << bits) - 1,
        .shift = (bits + 1) / 2,
        .offset = next_random(&state),
    };
    for (int round = 0; round < ROUNDS; round++)
        p.multipliers[round] = next_random(&state) | 1;
    return p;
}

/* An odd multiplier and an xor-shift are both bijections modulo a power of
 * two. Repeating them until the value is in range gives one of 0..count-1. */
static inline uint64_t
permute(const struct permutation *p, uint64_t x)
{
    do {
        x = (x * p->multipliers[0] + p->offset) & p->mask;
        x = ((x ^ x >> p->shift) * p->multipliers[1]) & p->mask;
        x = ((x ^ x >> p->shift) * p->multipliers[2]) & p->mask;
        x ^= x >> p->shift;
    } while (x >= p->count);
    return x;
}

/* The run takes steps 0..used-1, and the warm-up takes warm..count-1, the end
 * of the pass before. Preparing the run's steps first keeps them from being
 * cached merely because they were just written. */
struct plan
{
    uint64_t used; /* cut short where the warm-up's steps take over */
    uint64_t warm;
};

static inline struct plan
make_plan(uint64_t count, uint64_t used)
{
    uint64_t warm = count > WARM_LINES ? count - WARM_LINES : 0;
    return (struct plan){used < warm ? used : warm, warm};
}

#endif
