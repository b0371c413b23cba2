/* glibc's tagged heap. Needs GLIBC_TUNABLES=glibc.mem.tagging=3. */
#include "harness.h"
#include "mte.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One size for each way in which glibc tags a region, and their edges. */
static const size_t sizes[] = {1,   16,  32,  48,  64,  80,  96,
                               112, 144, 160, 176, 250, 1000};

/* Hides a pointer's origin, so the compiler keeps what is done through it. */
static char *
opaque(void *p)
{
    asm volatile("" : "+r"(p) : : "memory");
    return p;
}

static char *
allocate(size_t size)
{
    char *p = opaque(malloc(size));
    CHECK(p != NULL);
    return p;
}

/* Frees a block, and returns the now stale pointer. */
static char *
release(char *p)
{
    char *stale = opaque(p);
    free(p);
    return stale;
}

static size_t
rounded(size_t size)
{
    return (size + GRANULE - 1) / GRANULE * GRANULE;
}

static void
check_live_block(char *p, size_t size)
{
    CHECK(tag_of(p) != 0);
    CHECK(has_tags(p, size, tag_of(p)));
    CHECK_EQ(memory_tag(p - GRANULE), 0);
    CHECK_EQ(memory_tag(p + malloc_usable_size(p)), 0);
}

CASE(malloc_tags_and_free_untags_each_size)
{
    for (size_t i = 0; i < COUNT(sizes); i++) {
        char *p = allocate(sizes[i]);
        CHECK_EQ(malloc_usable_size(p), rounded(sizes[i]));
        check_live_block(p, sizes[i]);
        CHECK(has_tags(release(p), sizes[i], 0));
    }
}

CASE(blocks_are_tagged_at_every_line_offset)
{
    unsigned offsets = 0;
    for (int i = 0; i < 8; i++) {
        char *p = allocate(320);
        check_live_block(p, 320);
        offsets |= 1U << (uintptr_t)p % LINE / GRANULE;
    }
    CHECK_EQ(offsets, 0xf);
}

CASE(calloc_tags_and_zeroes_each_size)
{
    for (size_t i = 0; i < COUNT(sizes); i++) {
        /* Too large for the per-thread cache, so calloc can reuse it. */
        size_t dirty = 1104;
        char *p = allocate(dirty);
        fill(p, rounded(sizes[i]), PATTERN);
        release(p);
        p = opaque(calloc(1, sizes[i]));
        check_live_block(p, sizes[i]);
        CHECK(is_filled(p, rounded(sizes[i]), 0));
    }
}

CASE(tags_vary_and_are_never_zero)
{
    unsigned tags = 0;
    for (int i = 0; i < 48; i++)
        tags |= 1U << tag_of(release(allocate(GRANULE)));
    CHECK_EQ(tags & 1, 0);
    CHECK(__builtin_popcount(tags) >= 8);
}

CASE(the_heap_does_not_use_brk)
{
    char *end = sbrk(0);
    char *p = allocate(2000);
    CHECK(untagged(p) > end);
    CHECK_EQ(sbrk(0), end);
}

CASE(the_stack_and_globals_are_not_tagged)
{
    static uint64_t global;
    uint64_t local = 0;
    EXPECT_NO_FAULT(load64(with_tag(&global, BAD)));
    EXPECT_NO_FAULT(load64(with_tag(&local, BAD)));
}

CASE(use_after_free_faults)
{
    char *stale = release(allocate(40));
    EXPECT_SYNC_FAULT(stale, load64(stale));
    EXPECT_SYNC_FAULT(stale + 32, store64(stale + 32, 0));
}

CASE(overflow_and_underflow_fault)
{
    char *p = allocate(32);
    EXPECT_SYNC_FAULT(p + 32, store8(p + 32, 0));
    EXPECT_SYNC_FAULT(p - 1, load8(p - 1));
}

CASE(an_overflow_inside_the_last_granule_is_missed)
{
    char *p = allocate(20);
    EXPECT_NO_FAULT(store8(p + 31, 0));
    EXPECT_SYNC_FAULT(p + 32, store8(p + 32, 0));
}

CASE(a_stale_pointer_to_a_reused_block_faults_unless_the_tag_recurs)
{
    int caught = 0;
    for (int i = 0; i < 8; i++) {
        char *stale = release(allocate(48));
        char *p = allocate(48);
        CHECK_EQ(untagged(p), untagged(stale));
        WATCH(load64(stale));
        CHECK_EQ(faults.count, p != stale);
        caught += faults.count;
        release(p);
    }
    CHECK(caught > 0);
}

/* Faults inside glibc, which cannot go on with an instruction skipped */

static sigjmp_buf abandoned_call;

static void
abandon_call(int signo, siginfo_t *info, void *context)
{
    record_fault(signo, info, context);
    siglongjmp(abandoned_call, 1);
}

static void
attempt(void (*call)(char *), char *p)
{
    set_handler(SIGSEGV, abandon_call, 0);
    if (sigsetjmp(abandoned_call, 1) == 0)
        call(p);
}

static void
call_free(char *p)
{
    release(p);
}

static void
call_realloc(char *p)
{
    opaque(realloc(p, 100));
}

CASE(double_free_faults)
{
    char *stale = release(allocate(24));
    EXPECT_SYNC_FAULT(stale, attempt(call_free, stale));
}

CASE(realloc_of_a_freed_block_faults)
{
    char *stale = release(allocate(24));
    EXPECT_SYNC_FAULT(stale, attempt(call_realloc, stale));
}

static void
copy_a_long_string(char *p)
{
    opaque(stpcpy(p, opaque("longer than the sixteen bytes of its block")));
}

CASE(an_overflowing_string_copy_faults)
{
    char *p = allocate(GRANULE);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MTESERR, attempt(copy_a_long_string, p));
}

/* Correct programs */

CASE(realloc_keeps_the_data_and_retags)
{
    static const size_t steps[] = {48, 400, 2000, 32};
    char *p = allocate(32);
    fill(p, 32, PATTERN);
    for (size_t i = 0; i < COUNT(steps); i++) {
        char *before = opaque(p);
        allocate(GRANULE);
        p = opaque(realloc(opaque(p), steps[i]));
        check_live_block(p, steps[i]);
        CHECK(is_filled(p, 32, PATTERN));
        WATCH(load64(before));
        CHECK_EQ(faults.count, p != before);
    }
}

CASE(aligned_blocks_are_tagged)
{
    char *p = opaque(aligned_alloc(256, 256));
    CHECK_EQ((uintptr_t)p % 256, 0);
    check_live_block(p, 256);
}

CASE(string_routines_stay_inside_the_block)
{
    for (size_t length = 0; length < 48; length += length % 16 ? 1 : 15) {
        char *p = allocate(48) + 47 - length;
        char *copy = allocate(length + 1);
        memset(p, 'x', length);
        p[length] = '\0';
        CHECK_EQ(strlen(opaque(p)), length);
        CHECK_EQ(stpcpy(copy, opaque(p)), copy + length);
        CHECK_EQ(strcmp(opaque(copy), p), 0);
        CHECK_EQ(memcmp(opaque(copy), p, length + 1), 0);
        CHECK_EQ(strchr(p, 'y'), NULL);
        CHECK_EQ(strrchr(p, 'y'), NULL);
        CHECK_EQ(memchr(p, 'y', length + 1), NULL);
    }
}

CASE(memcpy_and_memmove_stay_inside_the_block)
{
    for (size_t i = 1; i < COUNT(sizes); i++) {
        size_t size = rounded(sizes[i]);
        char *from = allocate(size);
        char *to = allocate(size);
        fill(from, size, PATTERN);
        memcpy(to, from, size);
        memmove(opaque(to + 8), to, size - 8);
        CHECK(is_filled(to, size, PATTERN));
    }
}

CASE(memset_zeroes_through_dc_zva)
{
    enum
    {
        SIZE = 2000
    };
    char *p = allocate(SIZE);
    memset(p, 0xff, SIZE);
    memset(opaque(p), 0, SIZE);
    CHECK(is_filled(p, SIZE, 0));
    check_live_block(p, SIZE);
}

/* Another thread's arena, which starts small and grows by mprotect */

static void *
run_in_thread(void *body)
{
    run_checked((void (*)(void))body);
    return NULL;
}

static void
in_another_thread(void (*body)(void))
{
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, run_in_thread, (void *)body), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

static char *handed_over;

static void
allocate_and_misuse(void)
{
    char *stale = release(allocate(200));
    EXPECT_SYNC_FAULT(stale, load64(stale));
    handed_over = allocate(LINE);
    fill(handed_over, LINE, PATTERN);
}

CASE(another_thread_s_arena_is_tagged)
{
    in_another_thread(allocate_and_misuse);
    check_live_block(handed_over, LINE);
    CHECK(is_filled(handed_over, LINE, PATTERN));
    CHECK(has_tags(release(handed_over), LINE, 0));
}

/* Samples the tags, to keep the run short. */
static void
check_large_block(char *p, size_t size)
{
    CHECK(tag_of(p) != 0);
    CHECK_EQ(memory_tag(p), tag_of(p));
    CHECK_EQ(memory_tag(p + size / 2), tag_of(p));
    CHECK_EQ(memory_tag(p + size - 1), tag_of(p));
    EXPECT_SYNC_FAULT(p - 1, load8(p - 1));
}

/* A new arena has 132 KiB, and glibc maps blocks from 128 KiB on their own. */
enum
{
    BELOW_THRESHOLD = 72 << 10,
    LARGE = 136 << 10
};

static void
grow_and_shrink_the_arena(void)
{
    char *first = allocate(BELOW_THRESHOLD);
    char *second = allocate(BELOW_THRESHOLD);
    char *end = opaque(second + BELOW_THRESHOLD - GRANULE);
    check_large_block(second, BELOW_THRESHOLD);
    store64(end, PATTERN);
    release(second);
    release(first);
    CHECK_EQ(load64(untagged(end)), 0);
    check_large_block(allocate(2 * PAGE), 2 * PAGE);
}

CASE(another_thread_s_arena_grows_and_shrinks)
{
    in_another_thread(grow_and_shrink_the_arena);
}

static void
map_remap_and_unmap(void)
{
    char *p = allocate(LARGE);
    CHECK_EQ((uintptr_t)p % PAGE, GRANULE);
    check_large_block(p, LARGE);
    store64(p + LARGE - 8, PATTERN);
    p = opaque(realloc(p, LARGE + 4 * PAGE));
    check_large_block(p, LARGE + 4 * PAGE);
    CHECK_EQ(load64(p + LARGE - 8), PATTERN);
    p = release(p);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MAPERR, p, load64(p));
}

/* The main arena has 1 MiB to spare, and would serve the block itself. */
CASE(a_large_block_is_mapped_remapped_and_unmapped)
{
    in_another_thread(map_remap_and_unmap);
}
