#include "chain.h"

#include "order.h"

#define SPARE_HOPS 8

/* Hop h of cycle c is step h * cycles + c of one order. */
static inline void **
node_at(struct chains chains, const struct permutation *p, uint64_t step)
{
    return (void **)(chains.nodes + permute(p, step) * chains.node_bytes);
}

static struct plan
plan_of(const struct chains *chains)
{
    return make_plan(chains->count / chains->cycles, total_ops() + SPARE_HOPS);
}

/* Links the nodes of hops first..last, and returns the last. */
static void **
link_nodes(struct chains chains, unsigned cycle, uint64_t first, uint64_t last)
{
    struct permutation p = make_permutation(chains.count);
    void **node = node_at(chains, &p, first * chains.cycles + cycle);
    for (uint64_t hop = first + 1; hop <= last; hop++) {
        void **next = node_at(chains, &p, hop * chains.cycles + cycle);
        *node = (void *)next;
        node = next;
    }
    return node;
}

struct chains
make_chains(size_t bytes, size_t node_bytes, unsigned cycles)
{
    uint64_t length = bytes / node_bytes / cycles;
    struct chains chains = {map_checked(bytes), node_bytes, length * cycles,
                            cycles};
    struct plan plan = plan_of(&chains);
    for (unsigned cycle = 0; cycle < cycles; cycle++)
        link_nodes(chains, cycle, 0, plan.used);
    for (unsigned cycle = 0; cycle < cycles; cycle++)
        *link_nodes(chains, cycle, plan.warm, length - 1) =
            (void *)node_of(&chains, cycle, 0);
    return chains;
}

void **
node_of(const struct chains *chains, unsigned cycle, uint64_t hops)
{
    struct permutation p = make_permutation(chains->count);
    return node_at(*chains, &p,
                   (hops * chains->cycles + cycle) % chains->count);
}

void **
warm_start(const struct chains *chains, unsigned cycle, uint64_t *hops)
{
    uint64_t first = plan_of(chains).warm;
    *hops = chains->count / chains->cycles - first;
    return node_of(chains, cycle, first);
}
