/* Measured regions, their timing, and the rows of the measurement CSV. */

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "internal.h"

/* Enough to fetch a kernel's code and train its branches. */
#define REHEARSAL_OPS 256

static double ns_per_op[MAX_REPS];

static int64_t
now_ns(void)
{
    struct timespec now;
    __asm__ volatile("dsb sy\n\tisb" : : : "memory");
    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        fail(STATUS_WRONG, "cannot read the clock");
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The hints mark the region for a simulator, and are no-ops on silicon. The
 * alignment keeps the region's own instructions in one cache line. */
__attribute__((noinline, aligned(LINE_BYTES))) static void
run_region(kernel_function *kernel, uint64_t ops)
{
    __asm__ volatile("hint #0x78" : : : "memory");
    kernel(ops);
    __asm__ volatile("hint #0x79" : : : "memory");
}

uint64_t
total_ops(void)
{
    return REHEARSAL_OPS + options.ops * options.reps;
}

uint64_t
whole_units(uint64_t ops, uint64_t unit)
{
    static int64_t owed;
    owed += (int64_t)ops;
    uint64_t units = (uint64_t)(owed + (int64_t)unit / 2) / unit;
    owed -= (int64_t)(units * unit);
    return units;
}

void
measure(kernel_function *kernel)
{
    kernel(REHEARSAL_OPS);
    for (uint64_t rep = 0; rep < options.reps; rep++) {
        int64_t start = now_ns();
        run_region(kernel, options.ops);
        ns_per_op[rep] = (double)(now_ns() - start) / (double)options.ops;
    }
}

static void
print_row(const char *metric, double value, uint64_t rep)
{
    printf("%s,%s,", options.machine, workload_name());
    print_parameters();
    printf(",%s,%s,%.6g,%" PRIu64 ",%s,%" PRIu64 "\n", options.mode_name,
           metric, value, rep + 1, options.engine, options.ops);
}

void
print_measurements(void)
{
    puts("machine,workload,params,mte,metric,value,rep,engine,ops");
    for (uint64_t rep = 0; rep < options.reps; rep++) {
        print_row("ns_per_op", ns_per_op[rep], rep);
        if (options.ghz > 0)
            print_row("cycles_per_op", ns_per_op[rep] * options.ghz, rep);
    }
}
