/* Random cycles of nodes, each starting with a pointer to the next. */

#ifndef WORKLOADS_RUNTIME_CHAIN_H
#define WORKLOADS_RUNTIME_CHAIN_H

#include <stddef.h>
#include <stdint.h>

struct chains
{
    char *nodes;
    size_t node_bytes;
    uint64_t count;  /* of nodes, in all */
    unsigned cycles; /* which share the nodes equally, and so share lines */
};

/* Links enough of each cycle for total_ops() hops from any of its first few
 * nodes, and for the warm-up before them. */
struct chains make_chains(size_t bytes, size_t node_bytes, unsigned cycles);

/* The node that lies so many hops into a cycle. */
void **node_of(const struct chains *chains, unsigned cycle, uint64_t hops);

/* Where a warm-up starts, and its hops to the start of the cycle. */
void **warm_start(const struct chains *chains, unsigned cycle, uint64_t *hops);

#endif
