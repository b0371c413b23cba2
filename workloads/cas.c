/* Raphael Dichler's test of a contended compare-and-swap. */

#include <stdatomic.h>

#include "runtime/threads.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Threads increment one counter by compare-and-swap",
         .optimisation = 3, .ops = 10000000, .simulated_ops = 2000);

NUMBER(threads, "1", "1..4", "each makes every increment");

static atomic_uint *counter;

static void
increment(unsigned thread, uint64_t ops)
{
    (void)thread;
    atomic_uint *shared = counter;
    while (ops > 0) {
        unsigned seen = atomic_load(shared);
        ops -= atomic_compare_exchange_strong(shared, &seen, seen + 1);
    }
}

void
run_workload(void)
{
    counter = map_checked(GRANULE_BYTES);
    measure_threads(threads.value, increment, 0);
    expect("the counter", *counter, (unsigned)(threads.value * total_ops()));
}
