/*
 * Pinning threads to CPUs. Left to itself, Linux places the threads of a run
 * and of its baseline differently, which matters more than MTE does.
 */

#define _GNU_SOURCE

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server.h"

/* A worker has run for at least this part of the time of the busiest. */
#define WORKER_SHARE 8

struct thread
{
    pid_t id;
    unsigned long long nanoseconds;
};

void
pin(pid_t thread, unsigned place)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(place % sysconf(_SC_NPROCESSORS_ONLN), &one);
    sched_setaffinity(thread, sizeof one, &one);
}

/* How long a thread has run, or 0 if it is not a server's. */
static unsigned long long
time_of(const char *schedstat)
{
    struct stat owner;
    unsigned long long nanoseconds = 0;
    FILE *file = fopen(schedstat, "r");
    if (file && !fstat(fileno(file), &owner) && owner.st_uid == SERVER_USER &&
        fscanf(file, "%llu", &nanoseconds) != 1)
        nanoseconds = 0;
    if (file)
        fclose(file);
    return nanoseconds;
}

static int
compare_ids(const void *left, const void *right)
{
    return ((const struct thread *)left)->id -
           ((const struct thread *)right)->id;
}

void
pin_workers(void (*work)(void))
{
    glob_t found;
    if (glob("/proc/[0-9]*/task/*/schedstat", 0, NULL, &found) != 0)
        return work();
    struct thread *threads = calloc(found.gl_pathc, sizeof *threads);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *id = strstr(found.gl_pathv[i], "task/") + strlen("task/");
        threads[i] = (struct thread){(pid_t)strtol(id, NULL, 10),
                                     time_of(found.gl_pathv[i])};
    }
    work();
    unsigned long long most = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        unsigned long long now = time_of(found.gl_pathv[i]);
        threads[i].nanoseconds = now ? now - threads[i].nanoseconds : 0;
        most = threads[i].nanoseconds > most ? threads[i].nanoseconds : most;
    }
    qsort(threads, found.gl_pathc, sizeof *threads, compare_ids);
    unsigned workers = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (threads[i].nanoseconds > most / WORKER_SHARE)
            pin(threads[i].id, workers++);
    }
    free(threads);
    globfree(&found);
}
