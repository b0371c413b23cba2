/*
 * Four threads that meet in one way or another: `sharing WHAT`. What it prints
 * depends on how they interleaved.
 */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

enum
{
    THREADS = 4,
    WORDS_APART = 16,
};

static uint64_t *words;
static uint64_t seen[THREADS * WORDS_APART];
static pthread_t threads[THREADS];
static pthread_barrier_t started;
static int pipes[THREADS][2];

static void
add_at(long self, uint64_t *word, int times)
{
    uint64_t *history = &seen[self * WORDS_APART];
    for (int i = 0; i < times; i++)
        *history =
            *history * 31 + __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
}

static void
adders(long self)
{
    add_at(self, words, 2000);
}

static void
apart(long self)
{
    add_at(self, words + self * WORDS_APART, 2000);
}

/* A token goes round, and each thread blocks in the host until it comes. */
static void
pass_token(long self)
{
    char token = 0;
    for (int round = 0; round < 3; round++) {
        if ((self || round) && read(pipes[self][0], &token, 1) != 1)
            abort();
        if (write(pipes[(self + 1) % THREADS][1], &token, 1) != 1)
            abort();
        add_at(self, words, 50);
    }
}

static void
note_signal(int number)
{
    __atomic_fetch_add(words, 1000, __ATOMIC_RELAXED);
}

/* The first thread's signals cut the others' long sleeps short. */
static void
signals(long self)
{
    struct timespec hour = {3600, 0};
    if (self != 0 && nanosleep(&hour, NULL) == 0)
        abort();
    if (self == 0) {
        usleep(1000);
        for (int other = 1; other < THREADS; other++)
            pthread_kill(threads[other], SIGUSR1);
    }
    add_at(self, words, 50);
}

static void
sleepers(long self)
{
    for (int round = 0; round < 5; round++) {
        usleep(1 + self);
        add_at(self, words, 50);
    }
}

static void
crash(long self)
{
    add_at(self, words, self == 2 ? 100 : 1 << 30);
    *(volatile char *)((uintptr_t)words | 5UL << 56) = 1;
}

static const struct
{
    const char *name;
    void (*run)(long);
} ways[] = {
    {"adders", adders},   {"apart", apart},       {"pipes", pass_token},
    {"signals", signals}, {"sleepers", sleepers}, {"crash", crash},
};
static size_t way;

static void *
run(void *self)
{
    pthread_barrier_wait(&started);
    ways[way].run((long)self);
    return NULL;
}

int
main(int argc, char **argv)
{
    while (strcmp(ways[way].name, argv[argc - 1]) != 0) {
        if (++way == sizeof(ways) / sizeof(ways[0]))
            return 1;
    }
    check_tags();
    words = (uint64_t *)map(4096, true);
    signal(SIGUSR1, note_signal);
    pthread_barrier_init(&started, NULL, THREADS);
    for (long i = 0; i < THREADS; i++) {
        if (pipe(pipes[i]) ||
            (i && pthread_create(&threads[i], NULL, run, (void *)i)))
            return 2;
    }
    BEGIN_REGION();
    run(NULL);
    for (int i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    END_REGION();
    for (int i = 0; i < THREADS; i++)
        printf("%lx\n", seen[i * WORDS_APART]);
    return 0;
}
