/*
 * MineSweeper (Erdős, Ainsworth and Jones, ASPLOS 2022): a freed block is
 * zeroed, and is not used again until a sweep has found no pointer to it.
 *
 * With tags, as its section 6.2 suggests, a small block is used again at once
 * under a tag that it has not had. It is quarantined only when it has had all
 * fifteen, so a dangling pointer never matches, and faults.
 */

#include <string.h>
#include <sys/mman.h>

#include "sweep.h"

/* So that a pointer just past the end of a block keeps that block. */
#define PADDING 1
#define THRESHOLD_PERCENT 15
/* Of the heap in use: how much may be quarantined and unmapped. */
#define UNMAPPED_TIMES 9
/* A sweep reads the roots too, which a tiny heap would not repay. */
#define LEAST_BYTES ((size_t)64 * 1024)

static uint8_t quarantine = QUARANTINE_A;
/* Blocks that an earlier sweep had to keep count in none of these. */
static size_t live_bytes, quarantined_bytes, unmapped_bytes;
/* Large blocks that were freed while the sweeper might be reading them. */
static uint32_t still_mapped;

static void
collect(bool wait)
{
    struct harvest *harvest = sweep_harvest(wait);
    if (!harvest)
        return;
    for (unsigned class = 0; class < CLASS_COUNT; class ++) {
        if (!harvest->lists[class].first)
            continue;
        *(void **)harvest->lists[class].last = arena.free_lists[class];
        arena.free_lists[class] = harvest->lists[class].first;
    }
    for (; still_mapped; still_mapped = arena.runs[still_mapped].next_free)
        unmap_large(&arena.runs[still_mapped]);
    for (struct run *run = arena.runs;
         harvest->any_large && run < arena.runs + arena.runs_used; run++) {
        if (run->is_large && *run->states == CLEARED) {
            recycle_large(run);
            *run->states = NOT_QUARANTINED;
        }
    }
}

static void
sweep_if_due(void)
{
    size_t heap = live_bytes + quarantined_bytes;
    if ((quarantined_bytes < LEAST_BYTES ||
         quarantined_bytes * 100 < heap * THRESHOLD_PERCENT) &&
        unmapped_bytes <= (heap + LEAST_BYTES) * UNMAPPED_TIMES)
        return;
    /* A program that frees faster than the sweeper sweeps has to wait. */
    collect(quarantined_bytes > live_bytes + LEAST_BYTES ||
            unmapped_bytes > (heap + LEAST_BYTES) * 2 * UNMAPPED_TIMES);
    if (sweep_is_active())
        return;
    sweep_begin(quarantine);
    quarantine = quarantine == QUARANTINE_A ? QUARANTINE_B : QUARANTINE_A;
    quarantined_bytes = unmapped_bytes = 0;
    collect(false);
}

/* For a small block, once it has been zeroed. */
static void
put_in_quarantine(struct run *run, uint8_t *state)
{
    *state = quarantine;
    if (!run->is_large) {
        quarantined_bytes += run->block_bytes;
    } else if (sweep_is_active()) {
        madvise(start_of(run), run->block_bytes, MADV_DONTNEED);
        run->next_free = still_mapped;
        still_mapped = run - arena.runs;
    } else {
        unmap_large(run);
    }
    unmapped_bytes += run->is_large ? run->block_bytes : 0;
    sweep_if_due();
}

static inline void *
allocate(size_t asked, bool tagged)
{
    size_t bytes = asked < ARENA_BYTES ? asked + PADDING : asked;
    if (bytes >= LARGE_BYTES) {
        collect(false);
        void *large = take_large(bytes, WRITABLE);
        live_bytes += large ? run_of(large)->block_bytes : 0;
        return large;
    }
    unsigned class = class_of(bytes);
    if (!arena.free_lists[class])
        collect(false);
    void *block = pop_free(class);
    if (block)
        *(void **)block = NULL;
    else
        block = tagged ? fresh_block_with_own_tag(class) : fresh_block(class);
    live_bytes += block ? bytes_of_class(class) : 0;
    return block;
}

static void
release_untagged(void *block)
{
    struct run *run = checked_run_of(block);
    uint8_t *state = &run->states[index_of(run, block)];
    if (*state != NOT_QUARANTINED)
        return; /* A second free changes nothing. */
    live_bytes -= run->block_bytes;
    if (!run->is_large)
        memset(block, 0, run->block_bytes);
    put_in_quarantine(run, state);
}

static void
release_tagged(void *block)
{
    struct run *run = checked_run_of_tagged(block);
    if (run->is_large) {
        release_untagged(block);
        return;
    }
    live_bytes -= run->block_bytes;
    unsigned tag = next_tag(tag_of(block));
    bool is_spent = tag == own_tag(block);
    block = set_tags_and_zero(with_tag(block, is_spent ? 0 : tag),
                              run->block_bytes);
    if (is_spent)
        put_in_quarantine(run, &run->states[index_of(run, block)]);
    else
        push_free(run->class, block);
}

static void
start_untagged(void)
{
    sweep_start(false);
}

static void *
allocate_untagged(size_t bytes)
{
    return allocate(bytes, false);
}

HEAP_POLICY(minesweeper, .name = "minesweeper", .padding = PADDING,
            .start = start_untagged, .allocate = allocate_untagged,
            .release = release_untagged);

static void
start_tagged(void)
{
    sweep_start(true);
}

static void *
allocate_tagged(size_t bytes)
{
    return allocate(bytes, true);
}

HEAP_POLICY(tag_and_sweep, .name = "tag-and-sweep",
            .without_tags = "minesweeper", .padding = PADDING,
            .start = start_tagged, .allocate = allocate_tagged,
            .release = release_tagged);
