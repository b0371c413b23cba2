#include "arena.h"

#include <sys/mman.h>
#include <unistd.h>

#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define RUN_COUNT (ARENA_BYTES / RUN_BYTES)

struct arena arena;

static int small_protection;
static uint8_t *next_states;
static struct run *open_runs[CLASS_COUNT];
static uint32_t free_large[CLASS_COUNT];

void *
reserve(size_t bytes, int protection)
{
    void *start = mmap(NULL, bytes, protection, PRIVATE, -1, 0);
    if (start == MAP_FAILED)
        heap_refuse("there is no room in the address space", "");
    return start;
}

void
arena_start(bool taggable)
{
    char *start = reserve(ARENA_BYTES + RUN_BYTES, PROT_NONE);
    arena.base = start + -(uintptr_t)start % RUN_BYTES;
    arena.runs = reserve(RUN_COUNT * sizeof *arena.runs, WRITABLE);
    arena.runs_used = 1; /* The base points at run 0. */
    next_states = reserve(ARENA_BYTES / GRANULE_BYTES, WRITABLE);
    small_protection = WRITABLE | (taggable ? PROT_MTE : 0);
}

static struct run *
new_run(unsigned class, bool is_large)
{
    size_t bytes = bytes_of_class(class);
    /* A large block's runs hold its whole pages, and then a guard page. */
    size_t count = is_large ? (bytes + getpagesize() - 1) / RUN_BYTES + 1 : 1;
    uint32_t first = arena.runs_used;
    if (count > RUN_COUNT - first)
        return NULL;
    struct run *run = &arena.runs[first];
    if (!is_large && mprotect(start_of(run), RUN_BYTES, small_protection))
        return NULL;
    *run = (struct run){.block_bytes = bytes,
                        .states = next_states,
                        .inverse = is_large ? 0 : UINT32_MAX / bytes + 1,
                        .class = class,
                        .is_large = is_large};
    next_states += is_large ? 1 : RUN_BYTES / bytes;
    for (size_t i = 0; i < count; i++)
        run[i].first = first;
    arena.runs_used = first + count;
    return run;
}

void *
fresh_block(unsigned class)
{
    struct run *run = open_runs[class];
    size_t index =
        run ? atomic_load_explicit(&run->blocks, memory_order_relaxed) : 0;
    if (!run || (index + 1) * run->block_bytes > RUN_BYTES) {
        run = open_runs[class] = new_run(class, false);
        index = 0;
    }
    if (!run)
        return NULL;
    atomic_store_explicit(&run->blocks, index + 1, memory_order_relaxed);
    return start_of(run) + index * run->block_bytes;
}

void *
fresh_block_with_own_tag(unsigned class)
{
    void *block = fresh_block(class);
    if (!block)
        return NULL;
    return set_tags(with_tag(block, own_tag(block)), bytes_of_class(class));
}

void *
take_large(size_t bytes, int protection)
{
    if (bytes >= ARENA_BYTES)
        return NULL;
    unsigned class = class_of(bytes > LARGE_BYTES ? bytes : LARGE_BYTES + 1);
    struct run *run = free_large[class] ? &arena.runs[free_large[class]]
                                        : new_run(class, true);
    if (!run)
        return NULL;
    free_large[class] = run->next_free;
    if (protection != PROT_NONE &&
        mprotect(start_of(run), run->block_bytes, protection) != 0) {
        recycle_large(run);
        return NULL;
    }
    run->blocks = 1;
    return start_of(run);
}

void
unmap_large(const struct run *run)
{
    if (mmap(start_of(run), run->block_bytes, PROT_NONE, PRIVATE | MAP_FIXED,
             -1, 0) == MAP_FAILED)
        heap_refuse("the kernel will not take a block back", "");
}

void
recycle_large(struct run *run)
{
    run->blocks = 0;
    run->next_free = free_large[run->class];
    free_large[run->class] = run - arena.runs;
}
