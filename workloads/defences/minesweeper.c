/* Quarantine and sweeps, with and without tags: see heap/quarantine.c. */

#include "runtime/allocating.h"
#include "runtime/defence.h"

WORKLOAD(.summary = "Allocation with MineSweeper's quarantine, tags, or both",
         .optimisation = 2, .ops = 20000000, .simulated_ops = 60000);

CHOICE(scheme, "tag-and-sweep",
       "unprotected|tag-all|minesweeper|tag-and-sweep",
       "tag-and-sweep quarantines a block only when its tags run out");
CHOICE(kernel, "strings", "trees|strings|buffers",
       "nodes of one size, many sizes, or 512 KiB of which an eighth is used");
SIZE(size, "1MiB", "4KiB..1GiB", "bytes that are allocated at a time");
NUMBER(threads, "2", "1..2", "2 sweeps in the background, and 1 within free");
CHOICE(bug, "none", "none|use-after-free|patient-use-after-free|double-free",
       "commit this, and measure nothing");

void
run_workload(void)
{
    const struct heap_policy *heap =
        heap_start((struct heap_options){.policy = scheme.text,
                                         .tags_are_on = tags_are_on(),
                                         .background = threads.value == 2});
    if (!chosen(&bug, "none"))
        commit_heap_bug(heap, &bug);
    measure_allocating(heap, &kernel, size.value);
}
