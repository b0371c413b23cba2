/*
 * The independent reads that Noh et al., "ARM MTE Performance in Practice",
 * run beside the tests of their Figure 10. It was built at -O0, and discards
 * each word.
 */

#include "runtime/walk.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Independent loads from every word, in random order",
         .optimisation = 0, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes read; the order takes as many");

static void
read_words(uint64_t *words, const uint64_t *order, uint64_t first,
           uint64_t end)
{
    for (int step = (int)first; step < (int)end; step++)
        __asm__ volatile("" : : "r"(words[order[step]]));
}

void
run_workload(void)
{
    struct walk walk = measure_walk(size.value, WALK_READS, read_words);
    for (uint64_t step = 0; step < steps_taken(walk); step++)
        expect("a word", walk.words[walk.order[step]], step);
}
