/*
 * Random overlapping accesses of every size and alignment, through aliases and
 * between tag stores, some of them faulting. It prints a checksum of all that
 * it saw, which must not depend on what runs it: `scramble SEED STEPS`.
 */

#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

#include "guest.h"

enum
{
    /* A few lines on either side of a page boundary. */
    FIRST = 4096 - 128,
    BYTES = 256,
    FAR_BYTES = 1 << 20,
};

static volatile uint64_t faults;

static void
skip(int number, siginfo_t *info, void *context)
{
    faults = faults * 3 + number + info->si_code;
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
}

static uint64_t
next(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 24;
}

// NOLINTBEGIN(bugprone-macro-parentheses): an asm template cannot have them.
#define RUN(text)                                                             \
    __asm__ volatile(text                                                     \
                     : "+r"(a), "+r"(b)                                       \
                     : "r"(at), "r"(granule)                                  \
                     : "v0", "v1", "memory");                                 \
    break
// NOLINTEND(bugprone-macro-parentheses)

int
main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    struct sigaction action = {.sa_sigaction = skip, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    check_tags();
    char *near = map(8192, true) + FIRST, *far = map(FAR_BYTES, true);

    uint64_t state = atoi(argv[1]), a = 1, b = 2;
    for (int step = atoi(argv[2]); step > 0; step--) {
        uint64_t random = next(&state);
        char *at = random % 16 ? near + (random >> 4) % BYTES
                               : far + (random >> 4) % (FAR_BYTES - 64);
        at += (random >> 28) % 4 << 60;
        char *granule = (char *)((uintptr_t)at & ~15UL);
        b += a ^ random;
        switch (next(&state) % 16) {
            // clang-format off
        case 0: RUN("strb %w1, [%2]; ldr %0, [%2]");
        case 1: RUN("str %1, [%2]; ldrh %w0, [%2, 2]");
        case 2: RUN("stp %0, %1, [%2]; ldur %0, [%2, 5]");
        case 3: RUN("ldp %0, %1, [%2]");
        case 4: RUN("ldp q0, q1, [%2]; stp q1, q0, [%2]");
        case 5: RUN("ld1 {v0.16b, v1.16b}, [%2]; fmov %0, d1");
        case 6: RUN("str %w1, [%2]; ldr %0, [%2]; str %0, [%2]; ldr %1, [%2]");
        case 7: RUN("ldaddal %1, %0, [%3]");
        case 8: RUN("stlur %1, [%3, 8]; ldapur %0, [%3]");
        case 9: RUN("stzg %3, [%3]; ldr %0, [%2]");
        case 10: RUN("str %1, [%3]; st2g %3, [%3]; ldr %0, [%3]");
        case 11: RUN("stgp %0, %1, [%3]; ldg %0, [%2]");
        case 12: RUN("addg %0, %3, 0, 5; stg %0, [%0]; ldg %1, [%3];"
                     "ldr %0, [%0]; stg %3, [%3]");
        case 13: RUN("addg %0, %3, 0, 5; stg %0, [%0]; ldr %0, [%3];"
                     "str %1, [%3]; stg %3, [%3]; mov %0, 7");
        default: RUN("ldr %0, [%2]");
            // clang-format on
        }
    }
    for (int i = 0; i < BYTES; i++)
        b = b * 31 + (unsigned char)near[i];
    printf("%lx %lx %lx\n", a, b, faults);
    return 0;
}
