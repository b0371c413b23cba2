/*
 * A process for rate runs: `tenant WHAT`. It has no markers. With "count" it
 * reads its input, and exits with the number of bytes modulo 256.
 */

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

static void *
nothing(void *unused)
{
    return unused;
}

int
main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    puts("here");
    fflush(stdout);
    if (strcmp(what, "count") == 0) {
        char bytes[7];
        ssize_t total = 0, count;
        while ((count = read(STDIN_FILENO, bytes, sizeof bytes)) > 0)
            total += count;
        /* A copy that has missed some input spins for longer, and shows. */
        for (volatile ssize_t wait = total; wait < 100; wait++)
            ;
        return (int)(total % 256);
    }
    if (strcmp(what, "overflow") == 0) {
        volatile char *volatile block = malloc(16);
        block[32] = 1;
        free((void *)block);
    }
    if (strcmp(what, "enter") == 0)
        return chdir("inner") != 0 || access("marker", F_OK) != 0;
    pthread_t thread;
    if (strcmp(what, "thread") == 0)
        return pthread_create(&thread, NULL, nothing, NULL) ||
               pthread_join(thread, NULL);
    for (volatile int turn = 0; turn < 20000; turn++)
        ;
    return 0;
}
