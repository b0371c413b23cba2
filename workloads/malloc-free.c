/*
 * After Raphael Dichler's allocator test: allocate many blocks without
 * touching them, and then free them in order. He measured Scudo, and this is
 * glibc.
 */

#include <stdlib.h>

#include "runtime/workload.h"

WORKLOAD(.summary = "malloc and free of untouched blocks, in batches",
         .optimisation = 3, .ops = 131072, .simulated_ops = 2000,
         .tags_heap = 1);

SIZE(size, "64", "16..64KiB", "bytes in a block");
CHOICE(phase, "both", "both|malloc|free", "what is timed");
KEEPS_BLOCKS(size, phase, "malloc|free");

#define BATCH_BYTES (UINT64_C(256) << 20)
#define MAX_LIVE_BYTES (UINT64_C(2) << 30)

static void **blocks;
static uint64_t capacity, allocated, freed;

static void
allocate(uint64_t ops)
{
    for (uint64_t end = allocated + ops; allocated < end; allocated++)
        blocks[allocated] = malloc(size.value);
}

static void
release(uint64_t ops)
{
    for (uint64_t end = freed + ops; freed < end; freed++)
        free(blocks[freed]);
}

static void
both(uint64_t ops)
{
    while (ops > 0) {
        uint64_t batch = ops < capacity ? ops : capacity;
        allocated = freed = 0;
        allocate(batch);
        release(batch);
        ops -= batch;
    }
}

/* Of the last batch, whose blocks were all live at once. */
static void
check_addresses(bool tagged)
{
    uintptr_t last = 0;
    for (uint64_t i = 0; i < allocated; i++) {
        uintptr_t address = (uintptr_t)with_tag(blocks[i], 0);
        expect("having a block", address != 0, true);
        expect("its having a tag", tag_of(blocks[i]) != 0, tagged);
        expect("its being clear of the last",
               (address > last ? address - last : last - address) >=
                   size.value,
               true);
        last = address;
    }
}

void
run_workload(void)
{
    capacity = total_ops();
    if (chosen(&phase, "both") && capacity > BATCH_BYTES / size.value)
        capacity = BATCH_BYTES / size.value;
    if (capacity > MAX_LIVE_BYTES / size.value)
        refuse("one phase alone keeps every block, and ops x reps x size is "
               "over 2 GiB");
    blocks = (void **)map_untagged(capacity * sizeof *blocks);
    for (uint64_t i = 0; i < capacity; i += PAGE_BYTES / sizeof *blocks)
        blocks[i] = NULL;

    void *witness = malloc(size.value);
    if (chosen(&phase, "free"))
        allocate(capacity);
    measure(chosen(&phase, "both")     ? both
            : chosen(&phase, "malloc") ? allocate
                                       : release);
    check_addresses(tag_of(witness) != 0);
    note_checked(witness, size.value);
}
