/*
 * The read-after-write test of Noh et al., "ARM MTE Performance in Practice",
 * Figure 10. Each step loads the word that the step before stored, so it runs
 * at the speed of forwarding from a checked store. It was built at -O0.
 */

#include "runtime/walk.h"
#include "runtime/workload.h"

WORKLOAD(.summary =
             "Load the word just stored, add, and store to a random one",
         .optimisation = 0, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes written; the order takes as many");

static void
carry_sum(uint64_t *words, const uint64_t *order, uint64_t first, uint64_t end)
{
    for (int step = (int)first; step < (int)end; step++)
        words[order[step + 1]] = words[order[step]] + step;
}

void
run_workload(void)
{
    struct walk walk = measure_walk(size.value, WALK_WRITES, carry_sum);
    expect("the sum", walk.words[walk.order[walk.step]], sum_of_steps(walk));
}
