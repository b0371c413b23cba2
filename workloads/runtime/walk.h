/* Passes over a checked buffer of 8-byte words, each in the same order. */

#ifndef WORKLOADS_RUNTIME_WALK_H
#define WORKLOADS_RUNTIME_WALK_H

#include <stddef.h>
#include <stdint.h>

struct walk
{
    uint64_t *words;
    /* Untagged. It lists the words in random order, and then the first again.
     */
    const uint64_t *order;
    uint64_t count;
    uint64_t pass; /* passes completed */
    uint64_t step; /* steps completed in the current pass */
};

enum walk_kind
{
    WALK_WRITES, /* the words start at zero */
    WALK_READS,  /* each word holds the number of its step */
};

/* Takes steps first..end-1 of one pass. */
typedef void walk_function(uint64_t *words, const uint64_t *order,
                           uint64_t first, uint64_t end);

/* Sets up a walk, measures `steps` over it, and returns where it stopped. */
struct walk measure_walk(size_t bytes, enum walk_kind kind,
                         walk_function *steps);

/* The same in order of address, with no `order` and a spare word at the end.
 */
struct walk measure_sweep(size_t bytes, enum walk_kind kind,
                          walk_function *steps);

/* The sum of the numbers of all the steps taken. */
uint64_t sum_of_steps(struct walk taken);

/* How many of a pass's steps have been taken at least once. */
static inline uint64_t
steps_taken(struct walk taken)
{
    return taken.pass > 0 ? taken.count : taken.step;
}

#endif
