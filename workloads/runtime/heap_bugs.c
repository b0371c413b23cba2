#include "allocating.h"
#include "defence.h"

#define SECRET UINT64_C(0x5ec2e7)
#define SMALL_BYTES 1000
#define LARGE_BYTES 100000
/* Enough to go round a block's tags, and to cause several sweeps. */
#define TRIES 4000

typedef volatile uint64_t word;

static const struct heap_policy *heap;
static word *volatile dangling;

/* Whether a freed block's pointer reads a later block's secret. A patient
 * attacker uses it only once a block has been given that very pointer. */
static bool
reads_successor(bool patient)
{
    dangling = heap->allocate(SMALL_BYTES);
    heap->release((void *)dangling);
    for (int i = 0; i < TRIES; i++) {
        word *successor = heap->allocate(SMALL_BYTES);
        successor[2] = SECRET;
        if ((!patient || successor == dangling) && dangling[2] == SECRET)
            return true;
        heap->release((void *)successor);
    }
    return dangling[2] == SECRET;
}

/* Whether an index that is out of bounds changes the next block. */
static bool
reaches_neighbour(size_t bytes)
{
    word *block = heap->allocate(bytes), *neighbour = heap->allocate(bytes);
    *neighbour = 0;
    block[(word *)with_tag((void *)neighbour, 0) -
          (word *)with_tag((void *)block, 0)] = SECRET;
    return *neighbour == SECRET;
}

static bool
shares_block_after_double_free(void)
{
    dangling = heap->allocate(SMALL_BYTES);
    heap->release((void *)dangling);
    heap->release((void *)dangling);
    void *first = heap->allocate(SMALL_BYTES);
    return heap->allocate(SMALL_BYTES) == first;
}

void
commit_heap_bug(const struct heap_policy *its_heap,
                const struct parameter *bug)
{
    heap = its_heap;
    if (chosen(bug, "use-after-free"))
        bug_survived(reads_successor(false));
    if (chosen(bug, "patient-use-after-free"))
        bug_survived(reads_successor(true));
    if (chosen(bug, "double-free"))
        bug_survived(shares_block_after_double_free());
    bug_survived(reaches_neighbour(chosen(bug, "overflow") ? SMALL_BYTES
                                                           : LARGE_BYTES));
}
