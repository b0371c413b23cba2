/*
 * No protection, and four ways of tagging a heap. See Noh et al., "ARM MTE
 * Performance in Practice", sections 4.4.4 and 6.3.
 */

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arena.h"

#define ODD_TAGS 0xaaaaU
#define EVEN_TAGS 0x5555U
#define LAZY_BYTES ((size_t)16 * 1024)

/* A large block's state holds its tag. */
static void
release_large(struct run *run, const void *block)
{
    if (run->blocks == 0 || tag_of(block) != *run->states)
        heap_stop("a block was freed twice");
    unmap_large(run);
    recycle_large(run);
}

static void *
allocate_plain(size_t bytes)
{
    if (bytes >= LARGE_BYTES)
        return take_large(bytes, WRITABLE);
    void *block = pop_free(class_of(bytes));
    return block ? block : fresh_block(class_of(bytes));
}

static void
release_plain(void *block)
{
    struct run *run = checked_run_of(block);
    if (run->is_large)
        release_large(run, block);
    else
        push_free(run->class, block);
}

HEAP_POLICY(unprotected, .name = "unprotected", .allocate = allocate_plain,
            .release = release_plain);

/* A free block has tag 0, and the link to it keeps the tag that it last had.
 * The new one is another, and is odd where its neighbours' are even. */
static void *
small_with_new_tag(size_t bytes)
{
    unsigned class = class_of(bytes);
    void *block = arena.free_lists[class];
    unsigned last = tag_of(block);
    if (block) {
        arena.free_lists[class] = *(void **)with_tag(block, 0);
    } else {
        block = fresh_block(class);
        if (!block)
            return NULL;
        last = index_of(run_of(block), block) % 2;
    }
    uint64_t excluded = (last % 2 ? EVEN_TAGS : ODD_TAGS) | 1U << last | 1;
    return set_tags(with_random_tag(block, excluded), bytes_of_class(class));
}

static void
release_and_clear_tag(void *block)
{
    struct run *run = checked_run_of_tagged(block);
    if (run->is_large) {
        release_large(run, block);
        return;
    }
    *(void **)block = arena.free_lists[run->class];
    arena.free_lists[run->class] = block;
    set_tags(with_tag(block, 0), run->block_bytes);
}

static void *
large_with_new_tag(size_t bytes, int protection)
{
    static unsigned last;
    void *block = take_large(bytes, protection);
    if (!block)
        return NULL;
    uint8_t *tag = run_of(block)->states;
    do {
        last = next_tag(last);
    } while (last == *tag);
    *tag = last;
    return with_tag(block, last);
}

static void *
large_tagged_now(size_t bytes)
{
    void *block = large_with_new_tag(bytes, WRITABLE | PROT_MTE);
    return block ? set_tags(block, run_of(block)->block_bytes) : NULL;
}

static void *
allocate_all(size_t bytes)
{
    return bytes < LARGE_BYTES ? small_with_new_tag(bytes)
                               : large_tagged_now(bytes);
}

HEAP_POLICY(tag_all, .name = "tag-all", .without_tags = "unprotected",
            .allocate = allocate_all, .release = release_and_clear_tag);

static void *
allocate_small(size_t bytes)
{
    return bytes < LARGE_BYTES ? small_with_new_tag(bytes)
                               : take_large(bytes, WRITABLE);
}

HEAP_POLICY(tag_small, .name = "tag-small", .without_tags = "unprotected",
            .allocate = allocate_small, .release = release_and_clear_tag);

static void *
allocate_once(size_t bytes)
{
    if (bytes >= LARGE_BYTES)
        return large_tagged_now(bytes);
    unsigned class = class_of(bytes);
    void *block = pop_free(class);
    return block ? block : fresh_block_with_own_tag(class);
}

HEAP_POLICY(tag_once, .name = "tag-once", .without_tags = "unprotected",
            .allocate = allocate_once, .release = release_plain);

static bool
tag_on_first_touch(const void *address)
{
    if (offset_of(address) >= ARENA_BYTES)
        return false;
    const struct run *run = &arena.runs[run_of(address)->first];
    size_t into = offset_of(address) - offset_of(start_of(run));
    if (!run->is_large || run->blocks == 0 || into >= run->block_bytes)
        return false;
    /* mprotect opens whole pages, and all that it opens must be tagged. */
    size_t page = getpagesize();
    size_t chunk = page > LAZY_BYTES ? page : LAZY_BYTES;
    into &= ~(chunk - 1);
    size_t left = run->block_bytes - into;
    size_t bytes = left < chunk ? left : chunk;
    if (mprotect(start_of(run) + into, bytes, WRITABLE | PROT_MTE) != 0)
        return false;
    set_tags(with_tag(start_of(run) + into, *run->states), bytes);
    return true;
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code == SEGV_ACCERR && tag_on_first_touch(info->si_addr))
        return;
    /* The access will fault again, unless it is already done. */
    signal(number, SIG_DFL);
    if (info->si_code == SEGV_MTEAERR || info->si_code <= 0)
        raise(number);
}

static void
catch_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
}

static void *
allocate_lazily(size_t bytes)
{
    return bytes < LARGE_BYTES ? small_with_new_tag(bytes)
                               : large_with_new_tag(bytes, PROT_NONE);
}

HEAP_POLICY(tag_lazy, .name = "tag-lazy", .without_tags = "unprotected",
            .start = catch_faults, .allocate = allocate_lazily,
            .release = release_and_clear_tag);
