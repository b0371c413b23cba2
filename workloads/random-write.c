/*
 * The write-after-write test of Noh et al., "ARM MTE Performance in Practice",
 * Figure 10. It was built at -O0, and the stack traffic is part of what was
 * measured: each step also stores its counter to an untagged page.
 */

#include "runtime/walk.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Independent stores to every word, in random order",
         .optimisation = 0, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes written; the order takes as many");

static void
write_words(uint64_t *words, const uint64_t *order, uint64_t first,
            uint64_t end)
{
    for (int step = (int)first; step < (int)end; step++)
        words[order[step]] = step;
}

void
run_workload(void)
{
    struct walk walk = measure_walk(size.value, WALK_WRITES, write_words);
    for (uint64_t step = 0; step < steps_taken(walk); step++)
        expect("a word", walk.words[walk.order[step]], step);
}
