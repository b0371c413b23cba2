/* No load waits for another, so a few threads can use all of DRAM's bandwidth.
 */

#include "runtime/random.h"
#include "runtime/threads.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Threads make independent reads of random lines",
         .optimisation = 2, .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "32MiB", "1KiB..4GiB", "bytes that they all read from");
NUMBER(threads, "1", "1..4", "each makes every read");

#define WARM_READS 50000

static uint8_t *lines;
static struct
{
    _Alignas(LINE_BYTES) uint64_t random;
    uint64_t sum;
} readers[MAX_THREADS];

static void
read_lines(unsigned thread, uint64_t reads)
{
    const uint64_t count = size.value / LINE_BYTES;
    uint64_t random = readers[thread].random, sum = 0;
    while (reads-- > 0)
        sum += lines[(size_t)random_below(&random, count) * LINE_BYTES];
    readers[thread].random = random;
    readers[thread].sum += sum;
}

void
run_workload(void)
{
    lines = map_checked(size.value);
    for (size_t at = 0; at < size.value; at += LINE_BYTES)
        lines[at] = 1;
    /* Or the region would be writing those lines back. */
    touch_lines(lines, size.value, LINE_BYTES);
    for (unsigned thread = 0; thread < threads.value; thread++)
        readers[thread].random = first_random() + thread;
    measure_threads(threads.value, read_lines, WARM_READS);
    for (unsigned thread = 0; thread < threads.value; thread++)
        expect("a sum", readers[thread].sum, WARM_READS + total_ops());
}
