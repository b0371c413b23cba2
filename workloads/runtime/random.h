/* Cheap random numbers, for use within a region. */

#ifndef WORKLOADS_RUNTIME_RANDOM_H
#define WORKLOADS_RUNTIME_RANDOM_H

#include <stdint.h>

/* A state that depends on seed= alone. */
uint64_t first_random(void);

static inline uint32_t
next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state >> 32;
}

static inline uint32_t
random_below(uint64_t *state, uint32_t limit)
{
    return (uint64_t)next_random(state) * limit >> 32;
}

#endif
