/*
 * What `mtesim measure` asks of a device, answered as KEY:VALUE lines.
 *
 *   probe                 MTE, and the MIDR of each CPU that can be pinned
 *   probe CPU WARM_MS     that CPU's clock, after keeping it busy for a while
 */

#define _GNU_SOURCE

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <time.h>

#define ADDS_PER_TURN 256
#define TURNS 1024
#define SAMPLES 31

static bool
pin(long cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

static void
describe(void)
{
    struct utsname system;
    if (uname(&system) == 0)
        printf("architecture:%s\n", system.machine);
    printf("mte:%d\n", (getauxval(AT_HWCAP2) & HWCAP2_MTE) != 0);
    printf("seccomp:%d\n", prctl(PR_GET_SECCOMP) >= 0 || errno != EINVAL);
    if (!(getauxval(AT_HWCAP) & HWCAP_CPUID))
        return;
    for (long cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!pin(cpu))
            continue;
        uint64_t midr;
        __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
        printf("cpu%ld:%#" PRIx64 "\n", cpu, midr);
    }
}

static int64_t
now_ns(void)
{
    struct timespec now;
    __asm__ volatile("isb" : : : "memory");
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Each add waits one cycle for the last. It adds a register, because a core
 * may fold a chain of immediates as it renames them. */
static int64_t
time_adds(void)
{
    int64_t start = now_ns();
    uint64_t sum = 0;
    for (int turn = 0; turn < TURNS; turn++)
        __asm__ volatile(".rept %c2\n\tadd %0, %0, %1\n\t.endr"
                         : "+&r"(sum)
                         : "r"(start), "i"(ADDS_PER_TURN));
    return now_ns() - start;
}

static int
ascending(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* The median of short samples, so that an interrupt does not count. */
static double
clock_ghz(long warm_ms)
{
    int64_t warm = now_ns() + warm_ms * 1000000;
    while (now_ns() < warm)
        time_adds();
    int64_t ns[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        ns[i] = time_adds();
    qsort(ns, SAMPLES, sizeof *ns, ascending);
    int64_t median = ns[SAMPLES / 2];
    return (double)ADDS_PER_TURN * TURNS / (double)median;
}

int
main(int argc, char **argv)
{
    if (argc == 1) {
        describe();
        return 0;
    }
    if (argc != 3) {
        fputs("usage: probe [CPU WARM_MS]\n", stderr);
        return 2;
    }
    if (!pin(strtol(argv[1], NULL, 10))) {
        fprintf(stderr, "probe: cannot run on CPU %s: %s\n", argv[1],
                strerror(errno));
        return 2;
    }
    printf("ghz:%.4f\n", clock_ghz(strtol(argv[2], NULL, 10)));
    return 0;
}
