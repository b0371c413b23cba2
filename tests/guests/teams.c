/*
 * Threads that depend on one another in four ways: teams PATTERN ROUNDS
 *
 * - uneven: a thread with few, slow instructions is joined by a faster one.
 * - barriers: three threads work in steps, with serial work between the steps.
 * - queue: a producer feeds a slower consumer through a bounded queue.
 * - locked: three threads often hold one mutex, briefly.
 *
 * A round has one or two hundred thousand instructions.
 */

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "guest.h"

enum
{
    TABLE_WORDS = 1 << 22,
    MEMBERS = 3,
    QUEUE_SLOTS = 8,
};

static int rounds;
static volatile uint64_t *table;
static uint64_t total;
static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int queued;

static uint64_t
next(uint64_t state)
{
    return state * 6364136223846793005 + 1442695040888963407;
}

static uint64_t
compute(uint64_t state, int steps)
{
    for (int i = 0; i < steps; i++)
        state = next(state) ^ i;
    return state;
}

/* Each load waits for the last, though the table holds only zeros. */
static uint64_t
chase(uint64_t state, int steps)
{
    for (int i = 0; i < steps; i++)
        state = next(state) + table[state >> 42];
    return state;
}

static uint64_t
fill(uint64_t state, int steps)
{
    volatile uint64_t *own = malloc(512 * sizeof *own);
    for (int i = 0; i < steps; i++)
        own[i % 512] = state + i;
    state += own[0];
    free((void *)own);
    return state;
}

static void
add(uint64_t state)
{
    pthread_mutex_lock(&mutex);
    total += compute(state, 10);
    pthread_mutex_unlock(&mutex);
}

static uint64_t
uneven(int member, uint64_t state)
{
    return member == 0 ? compute(state, 30000) : chase(state, 1000);
}

static uint64_t
barriers(int member, uint64_t state)
{
    state = member == 1 ? fill(state, 8000) : chase(compute(state, 8000), 50);
    pthread_barrier_wait(&barrier);
    if (member == 0)
        state = compute(state, 8000);
    pthread_barrier_wait(&barrier);
    return state;
}

static uint64_t
queue(int member, uint64_t state)
{
    state = member == 0 ? compute(state, 10000) : fill(state, 15000);
    pthread_mutex_lock(&mutex);
    while (queued == (member == 0 ? QUEUE_SLOTS : 0))
        pthread_cond_wait(&changed, &mutex);
    queued += member == 0 ? 1 : -1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
    return state;
}

static uint64_t
locked(int member, uint64_t state)
{
    for (int i = 0; i < 5; i++) {
        state = fill(compute(state, 1000 + 100 * member), 1000);
        add(state);
    }
    return state;
}

static const struct pattern
{
    const char *name;
    uint64_t (*round)(int member, uint64_t state);
    int members;
} patterns[] =
    {
        {"uneven", uneven, 2},
        {"barriers", barriers, MEMBERS},
        {"queue", queue, 2},
        {"locked", locked, MEMBERS},
},
  *pattern;

static void *
work(void *member)
{
    uint64_t state = (uintptr_t)member + 1;
    for (int round = 0; round < rounds; round++)
        state = pattern->round((int)(uintptr_t)member, state);
    add(state);
    return NULL;
}

int
main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof patterns / sizeof *patterns;
         i++) {
        if (!strcmp(argv[1], patterns[i].name))
            pattern = &patterns[i];
    }
    if (!pattern)
        return 2;
    rounds = atoi(argv[2]);
    table = (uint64_t *)map(TABLE_WORDS * sizeof *table, false);
    pthread_barrier_init(&barrier, NULL, MEMBERS);

    pthread_t threads[MEMBERS];
    for (int member = 1; member < pattern->members; member++) {
        if (pthread_create(&threads[member], NULL, work,
                           (void *)(uintptr_t)member))
            abort();
    }
    work(NULL);
    for (int member = 1; member < pattern->members; member++)
        pthread_join(threads[member], NULL);
    printf("%lx\n", compute(total, 1000 * rounds));
    return 0;
}
