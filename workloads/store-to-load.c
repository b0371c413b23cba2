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
carry_sum(uint64_t *words, const uint64_t *order, uint64_t first, uint64_t end,
          uint64_t pass)
{
    for (uint64_t step = first; step < end; step++)
        words[order[step + 1]] = words[order[step]] + step + pass;
}

/* 0 + 1 + ... + (n - 1), modulo 2^64. */
static uint64_t
sum_below(uint64_t n)
{
    return n % 2 ? (n - 1) / 2 * n : n / 2 * (n - 1);
}

void
run_workload(void)
{
    struct walk walk = measure_walk(size.value, carry_sum);
    uint64_t whole_passes =
        walk.pass * sum_below(walk.count) + walk.count * sum_below(walk.pass);
    uint64_t last_pass = sum_below(walk.step) + walk.step * walk.pass;
    expect("the sum", walk.words[walk.order[walk.step]],
           whole_passes + last_pass);
}
