/* Which blocks a heap tags, and when. The policies are in heap/tagging.c. */

#include "runtime/allocating.h"
#include "runtime/defence.h"

WORKLOAD(.summary = "Allocation under four policies of tagging a heap",
         .optimisation = 2, .ops = 20000000, .simulated_ops = 60000);

CHOICE(scheme, "tag-all", "unprotected|tag-all|tag-small|tag-once|tag-lazy",
       "every block, those under 32 KiB, each once, or large ones when used");
CHOICE(kernel, "strings", "trees|strings|buffers",
       "nodes of one size, many sizes, or 512 KiB of which an eighth is used");
SIZE(size, "1MiB", "4KiB..1GiB", "bytes that are allocated at a time");
CHOICE(bug, "none",
       "none|overflow|large-overflow|use-after-free|patient-use-after-free|"
       "double-free",
       "commit this, and measure nothing");

void
run_workload(void)
{
    const struct heap_policy *heap = heap_start((struct heap_options){
        .policy = scheme.text, .tags_are_on = tags_are_on()});
    if (!chosen(&bug, "none"))
        commit_heap_bug(heap, &bug);
    measure_allocating(heap, &kernel, size.value);
}
