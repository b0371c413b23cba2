/*
 * Walks over a checked buffer in random order.
 *
 * A pass visits every element once, and every pass takes the same order. A
 * short run prepares only the steps that it will take and a bounded stretch
 * before them. Walking that stretch leaves the caches as a long run has them.
 */

#ifndef WORKLOADS_RUNTIME_WALK_H
#define WORKLOADS_RUNTIME_WALK_H

#include <stddef.h>
#include <stdint.h>

/* A cycle of nodes, each starting with a pointer to the next. */
struct chain
{
    void **start;
    void **finish; /* total_ops() hops after start */
};

struct chain make_chain(size_t bytes, size_t node_bytes);

/* Zeroed 8-byte words, and an untagged array that lists them in random order.
 * order[count] repeats order[0]. */
struct walk
{
    uint64_t *words;
    const uint64_t *order;
    uint64_t count;
    uint64_t pass; /* passes completed */
    uint64_t step; /* steps completed in the current pass */
};

/* Takes steps first..end-1 of one pass. */
typedef void walk_function(uint64_t *words, const uint64_t *order,
                           uint64_t first, uint64_t end, uint64_t pass);

/* Sets up a walk, measures `steps` over it, and returns where it stopped. */
struct walk measure_walk(size_t bytes, walk_function *steps);

#endif
