/*
 * Runs a program after some timer ticks. The caches are empty when the engine
 * starts to follow a guest, so the first tick misses on all of its code. That
 * would swamp a short region, and on a real machine it does not happen.
 */

#include <err.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

/* Linux does not do the same work in every tick. */
#define TICKS 8
/* The CPU is busy for this long around each. Linux may wake it 50 us late. */
#define BEFORE_NS 100000
#define AFTER_NS 20000
#define BILLION 1000000000

static int64_t
now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * BILLION + now.tv_nsec;
}

int
main(int argc, char **argv)
{
    struct timespec period;
    clock_getres(CLOCK_MONOTONIC_COARSE, &period);
    for (int i = 0; i < TICKS; i++) {
        /* Sleeping is cheap to simulate, but an idle CPU takes no tick. */
        int64_t tick = (now_ns() / period.tv_nsec + 1) * period.tv_nsec;
        int64_t wake = tick - BEFORE_NS;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){wake / BILLION, wake % BILLION},
                        NULL);
        while (now_ns() < tick + AFTER_NS) {
        }
    }
    execvp(argv[1], argv + 1);
    err(126, "the guest cannot run %s", argv[1]);
}
