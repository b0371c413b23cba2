/*
 * Where blocks come from: one range of addresses, cut into runs. A small block
 * shares a run with others of its size. A large one has runs of its own, ends
 * at a guard page, and goes back to the kernel when it is freed. All that is
 * known of a block is kept outside it, but for a free list's link.
 */

#ifndef WORKLOADS_HEAP_ARENA_H
#define WORKLOADS_HEAP_ARENA_H

#include <stdatomic.h>
#include <sys/mman.h>

#include "arch/tags.h"
#include "policy.h"

#define ARENA_BYTES (UINT64_C(8) << 30)
#define RUN_BYTES ((size_t)64 * 1024)
#define LARGE_BYTES ((size_t)32 * 1024)
#define CLASS_COUNT 112
#define WRITABLE (PROT_READ | PROT_WRITE)

struct run
{
    size_t block_bytes;      /* 0 in all but the first run of a large block */
    uint8_t *states;         /* a byte for each block, for the policy's use */
    uint32_t inverse;        /* 2^32 / block_bytes, rounded up */
    uint32_t first;          /* the run in which its block starts */
    uint32_t next_free;      /* of large blocks; 0 for none */
    _Atomic uint16_t blocks; /* that have ever been handed out */
    uint8_t class;
    bool is_large;
};

/* Nothing here but a free list points at a block, or a sweep would keep it. */
struct arena
{
    char *base;
    struct run *runs;
    _Atomic uint32_t runs_used;
    void *free_lists[CLASS_COUNT];
};

extern struct arena arena;

/* If `taggable`, the memory of small blocks is. */
void arena_start(bool taggable);

/* Untouched memory that no sweep reads. */
void *reserve(size_t bytes, int protection);

/* Sizes go up by 16 to 128, and then by quarters of a doubling. */
static inline unsigned
class_of(size_t bytes)
{
    if (bytes <= 128)
        return bytes ? (bytes - 1) / GRANULE_BYTES : 0;
    unsigned log = 63 - __builtin_clzl(bytes - 1);
    return 4 * log - 20 + ((bytes - 1) >> (log - 2) & 3);
}

static inline size_t
bytes_of_class(unsigned class)
{
    return class < 8 ? (size_t)(class + 1) * GRANULE_BYTES
                     : (size_t)(5 + class % 4) << (class / 4 + 3);
}

/* At least ARENA_BYTES for a pointer to anything else. It ignores the tag. */
static inline size_t
offset_of(const void *pointer)
{
    return (uintptr_t)with_tag(pointer, 0) - (uintptr_t)arena.base;
}

static inline struct run *
run_of(const void *block)
{
    return &arena.runs[offset_of(block) / RUN_BYTES];
}

static inline char *
start_of(const struct run *run)
{
    return arena.base + (run - arena.runs) * RUN_BYTES;
}

static inline unsigned
index_of(const struct run *run, const void *block)
{
    return (uintptr_t)block % RUN_BYTES * run->inverse >> 32;
}

/* The run of a block that the program has given back. Stops it at any other
 * pointer. */
static inline struct run *
checked_run_of(const void *block)
{
    struct run *run = offset_of(block) < ARENA_BYTES ? run_of(block) : NULL;
    if (!run || run->block_bytes == 0 ||
        index_of(run, block) * run->block_bytes !=
            (uintptr_t)block % RUN_BYTES)
        heap_stop("a pointer that is to no block was freed");
    return run;
}

/* Likewise, and at a pointer whose tag its block no longer has. */
static inline struct run *
checked_run_of_tagged(const void *block)
{
    struct run *run = checked_run_of(block);
    if (!run->is_large && with_memory_tag(block) != block)
        heap_stop("a block was freed twice");
    return run;
}

/* These two are for a pointer that has its memory's tag. */
static inline void
push_free(unsigned class, void *block)
{
    *(void **)block = arena.free_lists[class];
    arena.free_lists[class] = block;
}

static inline void *
pop_free(unsigned class)
{
    void *block = arena.free_lists[class];
    if (block)
        arena.free_lists[class] = *(void **)block;
    return block;
}

/* A small block that has never been used, with tag 0; or NULL. */
void *fresh_block(unsigned class);

/* A tag for a fresh block that its neighbours in the run do not get. */
static inline unsigned
own_tag(const void *block)
{
    return 1 + index_of(run_of(block), block) % NONZERO_TAG_COUNT;
}

void *fresh_block_with_own_tag(unsigned class);

/* The addresses of a large block, or NULL. With PROT_NONE it is not mapped. */
void *take_large(size_t bytes, int protection);

/* Its pages go back to the kernel, and any access to them faults. */
void unmap_large(const struct run *run);

/* Its addresses may be used again. */
void recycle_large(struct run *run);

#endif
