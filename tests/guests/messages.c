/*
 * One thread writes a message, to a line that it must fetch, and then after
 * DMB ST a count, to one that it may well hold. The other must never see the
 * count before its message.
 */

#include <pthread.h>

#include "guest.h"

enum
{
    MESSAGES = 200,
    LINE_WORDS = 8,
};

static volatile uint64_t *count, *messages;
static pthread_barrier_t started;

static void *
write_messages(void *unused)
{
    pthread_barrier_wait(&started);
    for (uint64_t n = 1; n <= MESSAGES; n++) {
        messages[n * LINE_WORDS] = n;
        __asm__ volatile("dmb ishst" ::: "memory");
        *count = n;
    }
    return unused;
}

int
main(void)
{
    count =
        (uint64_t *)map((MESSAGES + 1) * sizeof(uint64_t[LINE_WORDS]), false);
    messages = count;
    for (uint64_t n = 0; n <= MESSAGES; n++)
        messages[n * LINE_WORDS] = 0;

    pthread_t writer;
    pthread_barrier_init(&started, NULL, 2);
    if (pthread_create(&writer, NULL, write_messages, NULL))
        return 2;
    BEGIN_REGION();
    pthread_barrier_wait(&started);
    for (uint64_t n = 0; n < MESSAGES;) {
        n = __atomic_load_n(count, __ATOMIC_ACQUIRE);
        if (n > 0 && messages[n * LINE_WORDS] != n)
            return 1;
    }
    END_REGION();
    return pthread_join(writer, NULL);
}
