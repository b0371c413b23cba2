/* What a program may expect of malloc and its kin. For the drop-in heap. */

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : failed(#condition))
#define BLOCK_BYTES 1000
#define MAX_TRIES 400

/* So that the compiler assumes nothing of them. */
static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;

static void
failed(const char *condition)
{
    printf("failed: %s\n", condition);
    exit(1);
}

static uintptr_t
address_of(const void *pointer)
{
    return (uintptr_t)pointer << 8 >> 8;
}

static void
contracts(void)
{
    char *grown = NULL;
    for (size_t bytes = 1, had = 0; bytes < 300000; bytes += bytes / 2 + 1) {
        grown = realloc(grown, bytes); // NOLINT(*realloc-usage)
        REQUIRE(grown && malloc_usable_size(grown) >= bytes);
        size_t kept = had < bytes ? had : bytes;
        REQUIRE(kept == 0 || (grown[0] == 7 && grown[kept - 1] == 7));
        had = malloc_usable_size(grown);
        memset(grown, 7, had);

        release(memset(allocate(bytes), 1, bytes));
        volatile char *zeroed = calloc(bytes, 1);
        REQUIRE(zeroed[0] == 0 && zeroed[bytes - 1] == 0);
        release((void *)zeroed);

        for (size_t alignment = 32; alignment <= 65536; alignment *= 8) {
            void *block;
            REQUIRE(posix_memalign(&block, alignment, bytes) == 0);
            REQUIRE(address_of(block) % alignment == 0);
            REQUIRE(malloc_usable_size(block) >= bytes);
            release(block);
        }
    }
    release(grown);
    REQUIRE(!allocate(SIZE_MAX) && errno == ENOMEM);
    volatile size_t half = SIZE_MAX / 2;
    REQUIRE(!calloc(half, 4));
}

static void *volatile in_data;
static _Thread_local void *volatile in_local;

/* Returns the complement of the address, which no sweep takes for a pointer.
 */
__attribute__((noinline)) static uintptr_t
dangle(void *volatile *place, size_t bytes, size_t offset)
{
    char *block = allocate(bytes);
    *place = block + offset;
    release(block);
    return ~address_of(block);
}

__attribute__((noinline)) static int
is_reused(volatile uintptr_t hidden, size_t bytes, int tries)
{
    static void *volatile held[MAX_TRIES];
    int found = 0;
    for (int i = 0; i < tries; i++) {
        void *block = allocate(bytes);
        found |= ~address_of(block) == hidden;
        release(block);
    }
    /* It may have been released, and lie at the bottom of a free list. */
    for (int i = 0; i < tries; i++) {
        held[i] = allocate(bytes);
        found |= ~address_of(held[i]) == hidden;
    }
    for (int i = 0; i < tries; i++) {
        release(held[i]);
        held[i] = NULL;
    }
    return found;
}

/* A sweep cannot tell a stale copy of a pointer from a live one. */
__attribute__((noinline)) static void
wipe_dead_stack(void)
{
    volatile uintptr_t words[512];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = 0;
}

static void *
churn(void *hidden)
{
    return (void *)(uintptr_t)is_reused((uintptr_t)hidden, BLOCK_BYTES,
                                        MAX_TRIES);
}

static void
quarantine(void)
{
    void *volatile on_stack = NULL;
    void *volatile *in_heap = (void *volatile *)allocate(sizeof *in_heap);
    void *volatile *places[] = {&in_data, &in_local, &on_stack, in_heap};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        uintptr_t hidden = dangle(places[i], BLOCK_BYTES, i % 2 * BLOCK_BYTES);
        wipe_dead_stack();
        REQUIRE(!is_reused(hidden, BLOCK_BYTES, 200));
        *places[i] = NULL;
        REQUIRE(is_reused(hidden, BLOCK_BYTES, MAX_TRIES));
    }
    uintptr_t hidden = dangle(&in_data, 100000, 70000);
    wipe_dead_stack();
    REQUIRE(!is_reused(hidden, 100000, 60));
    in_data = NULL;
    REQUIRE(is_reused(hidden, 100000, 60));
}

/* Another thread's sweeps must see this one's stack. */
static void
threads(void)
{
    void *volatile on_stack = NULL;
    uintptr_t hidden = dangle(&on_stack, BLOCK_BYTES, 0);
    wipe_dead_stack();
    pthread_t other;
    void *reused;
    REQUIRE(pthread_create(&other, NULL, churn, (void *)hidden) == 0);
    REQUIRE(!is_reused(hidden, BLOCK_BYTES, 30));
    pthread_join(other, &reused);
    REQUIRE(!reused && !churn((void *)hidden) && on_stack);
}

int
main(int argc, char **argv)
{
    const char *which = argc > 1 ? argv[1] : "";
    (!strcmp(which, "threads")      ? threads
     : !strcmp(which, "quarantine") ? quarantine
                                    : contracts)();
    puts("done");
    return 0;
}
