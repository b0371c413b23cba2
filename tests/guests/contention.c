/*
 * Two threads add to one tagged counter under a lock, while the first passes
 * in and out of regions: the cores are switched with threads asleep, awake,
 * not yet started and already gone.
 */

#include <pthread.h>

#include "guest.h"

enum
{
    ROUNDS = 3,
    ADDITIONS = 200,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *
add(void *counter)
{
    for (int i = 0; i < ADDITIONS; i++) {
        pthread_mutex_lock(&lock);
        ++*(volatile long *)counter;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int
main(void)
{
    check_tags();
    long *counter = (long *)map(4096, true);
    BEGIN_REGION();
    END_REGION();
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t other;
        pthread_mutex_lock(&lock);
        if (pthread_create(&other, NULL, add, counter))
            return 2;
        BEGIN_REGION();
        for (volatile int wait = 0; wait < round * 2000; wait++)
            ;
        END_REGION();
        BEGIN_REGION();
        pthread_mutex_unlock(&lock);
        add(counter);
        pthread_join(other, NULL);
        END_REGION();
    }
    return *counter != 2L * ROUNDS * ADDITIONS;
}
