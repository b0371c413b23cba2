/*
 * The pass with which Noh et al., "ARM MTE Performance in Practice", build the
 * cycle for their Figure 10. They time it too. It was built at -O0.
 */

#include "runtime/walk.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Point every word at the next of a random order",
         .optimisation = 0, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes written; the order takes as many");

static void
link_words(uint64_t *words, const uint64_t *order, uint64_t first,
           uint64_t end)
{
    for (uint64_t step = first; step < end; step++)
        words[order[step]] = (uintptr_t)&words[order[step + 1]];
}

void
run_workload(void)
{
    struct walk walk = measure_walk(size.value, WALK_WRITES, link_words);
    uint64_t taken = steps_taken(walk);
    const uint64_t *word = &walk.words[walk.order[0]];
    for (uint64_t step = 0; step < taken && word; step++)
        word = (const uint64_t *)*word;
    expect("the end of the chain", (uintptr_t)word,
           (uintptr_t)&walk.words[walk.order[taken]]);
}
