#include "threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "internal.h"

/* The threads spin, so that a region holds no system call. */
static struct
{
    _Alignas(LINE_BYTES) atomic_uint round;
    uint64_t ops; /* of this round; 0 to end */
    _Alignas(LINE_BYTES) atomic_uint finished;
} team;

static thread_function *work;
static unsigned members;

static void *
follow(void *number)
{
    for (unsigned seen = 0;; seen++) {
        while (atomic_load(&team.round) == seen)
            __asm__ volatile("yield");
        if (team.ops == 0)
            return NULL;
        work((uintptr_t)number, team.ops);
        atomic_fetch_add(&team.finished, 1);
    }
}

static void
start_round(uint64_t ops)
{
    team.ops = ops;
    atomic_store(&team.finished, 0);
    atomic_fetch_add(&team.round, 1);
}

static void
lead(uint64_t ops)
{
    start_round(ops);
    work(0, ops);
    while (atomic_load(&team.finished) < members - 1)
        __asm__ volatile("yield");
}

void
measure_threads(unsigned count, thread_function *kernel, uint64_t warm_ops)
{
    pthread_t threads[MAX_THREADS];
    work = kernel;
    members = count;
    for (uintptr_t i = 1; i < count; i++) {
        int error = pthread_create(&threads[i], NULL, follow, (void *)i);
        if (error)
            fail(STATUS_USAGE, "cannot start a thread: %s", strerror(error));
    }
    if (warm_ops > 0)
        lead(warm_ops);
    measure(lead);
    start_round(0);
    for (unsigned i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}
