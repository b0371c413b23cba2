/*
 * The sequential loops of UT-Security's size sweeps, which were built at -O0.
 * They are the controls for random-read, random-write and store-to-load.
 */

#include "runtime/walk.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Loads or stores to every word, in order of address",
         .optimisation = 0, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes visited");
CHOICE(access, "read", "read|write|carry",
       "carry reads a word and writes the next");

static uint64_t total;

static void
read_words(uint64_t *words, const uint64_t *order, uint64_t first,
           uint64_t end)
{
    (void)order;
    uint64_t sum = total;
    for (uint64_t step = first; step < end; step++)
        sum += words[step];
    total = sum;
}

static void
write_words(uint64_t *words, const uint64_t *order, uint64_t first,
            uint64_t end)
{
    (void)order;
    for (uint64_t step = first; step < end; step++)
        words[step] = step;
}

static void
carry_words(uint64_t *words, const uint64_t *order, uint64_t first,
            uint64_t end)
{
    (void)order;
    for (uint64_t step = first; step < end; step++)
        words[step + 1] = words[step] + step;
}

void
run_workload(void)
{
    if (chosen(&access, "read")) {
        struct walk walk = measure_sweep(size.value, WALK_READS, read_words);
        expect("the sum", total, sum_of_steps(walk));
        return;
    }
    bool carries = chosen(&access, "carry");
    struct walk walk = measure_sweep(size.value, WALK_WRITES,
                                     carries ? carry_words : write_words);
    for (uint64_t step = 0; step < steps_taken(walk); step++)
        expect("a word", walk.words[step + carries],
               carries ? step * (step + 1) / 2 : step);
}
