/*
 * Clearing untagged memory with memset, which uses DC ZVA. That writes whole
 * lines without reading them, and is the case in which ECC tags need a
 * read-modify-write: see sections V-C and VIII of Ampere's paper.
 */

#include <string.h>

#include "runtime/workload.h"

WORKLOAD(.summary = "memset of untagged memory; an operation is 64 bytes",
         .optimisation = 2, .ops = 67108864, .simulated_ops = 16384);

SIZE(size, "16MiB", "4KiB..4GiB", "bytes in the buffer; a multiple of 64");

static char *buffer;
static uint64_t lines, position;

static void
clear(uint64_t ops)
{
    while (ops > 0) {
        uint64_t count = ops < lines - position ? ops : lines - position;
        memset(buffer + position * LINE_BYTES, 0, count * LINE_BYTES);
        position = (position + count) % lines;
        ops -= count;
    }
}

void
run_workload(void)
{
    if (size.value % LINE_BYTES != 0)
        refuse("size must be a multiple of 64");
    map_checked(GRANULE_BYTES); /* for the runtime's proof of the mode */
    buffer = map_untagged(size.value);
    lines = size.value / LINE_BYTES;
    /* The first pass takes the page faults, and fills the caches.
     */
    clear(lines);
    volatile char *last = buffer + (total_ops() - 1) % lines * LINE_BYTES;
    *last = 1;
    measure(clear);
    expect("the last line cleared", *last, 0);
}
