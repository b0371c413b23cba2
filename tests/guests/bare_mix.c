/*
 * A program with no C library and no tags, which an unextended gem5 can run:
 * page faults, cache misses and write-backs, mispredictions, unaligned and
 * paired accesses, atomics, floating point and a deep stack. The number of its
 * arguments multiplies its length.
 */

#include <stdint.h>

enum
{
    BYTES = 1 << 20,
    STEPS = 6000,
};

static long
system_call(long number, long a, long b, long c, long d)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = -1;
    register long x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static __attribute__((noinline)) uint64_t
descend(int depth)
{
    volatile uint64_t frame[700];
    frame[0] = depth;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static uint64_t total;

__attribute__((used)) static void
run(long length)
{
    char *memory = (char *)system_call(222, 0, BYTES + 4096, 3, 0x22);
    uint64_t state = 1;
    double mean = 0;
    for (long step = 0; step < STEPS * length; step++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        char *at = memory + (state >> 33) % BYTES;
        uint64_t low, high;
        __asm__ volatile("ldp %0, %1, [%2]"
                         : "=r"(low), "=r"(high)
                         : "r"(at)
                         : "memory");
        if (state >> 63)
            __asm__ volatile("stp %0, %1, [%2]"
                             :
                             : "r"(high + 1), "r"(state), "r"(at)
                             : "memory");
        else
            mean = (mean + (double)(low & 255)) / 2;
        if (step % 64 == 0)
            __atomic_fetch_add(&total, low, __ATOMIC_RELAXED);
    }
    system_call(94, (long)((total + descend(8) + (uint64_t)mean) % 100), 0, 0,
                0);
}

__asm__(".globl _start\n_start: ldr x0, [sp]; b run");
