/*
 * Accesses that miss, and younger instructions that finish before them. It
 * prints the name of each case whose result is not that of program order.
 */

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "guest.h"

static void
skip(int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
}

/* x0 points to a cached line of 1s, and x1 to the next, of 2s, which is not
 * cached. The result is x2. The second run finds the code in the cache. */
// NOLINTBEGIN(bugprone-macro-parentheses): an asm template cannot have them.
#define CASE(name, expected, text)                                            \
    for (int run = 0; run < 2; run++, lines += 128) {                         \
        uint64_t result;                                                      \
        memset(lines, 1, 64);                                                 \
        memset(lines + 64, 2, 64);                                            \
        __asm__ volatile("mov x0, %1; add x1, x0, 64; mov x2, 0\n"            \
                         "dc civac, x1; dsb sy\n" text "\n"                   \
                         "mov %0, x2"                                         \
                         : "=r"(result)                                       \
                         : "r"(lines)                                         \
                         : "x0", "x1", "x2", "x3", "x4", "v0", "memory");     \
        if (result != (expected))                                             \
            printf("%s: %lx\n", name, result);                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

int
main(void)
{
    struct sigaction action = {.sa_sigaction = skip, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    check_tags();
    char *lines = map(4096, true);

    BEGIN_REGION();
    CASE("a move", 7, "ldrb w2, [x1]; mov x2, 7; dsb sy")
    CASE("a hit", 1, "ldrb w2, [x1]; ldrb w2, [x0]; dsb sy")
    CASE("a vector", 7,
         "ldr q0, [x1]; movi v0.16b, 7; dsb sy; umov w2, v0.b[9]")
    CASE("half a pair", 9,
         "ldp x2, x3, [x1]; mov x3, 7; and x2, x2, 3; add x2, x2, x3")
    CASE("a fault", 2, "ldrb w2, [x1]; mov x3, 0; ldrb w2, [x3]")
    CASE("a store", 2, "ldrb w2, [x1]; strb wzr, [x1]")
    CASE("a new base", 2, "ldrb w2, [x1]; mov x1, x0")
    CASE("a tag store", 0, "addg x3, x1, 0, 1; ldg x2, [x1]; stg x3, [x3]")
    CASE("half a split store", 7,
         "stur xzr, [x1, -4]; mov x3, 7; sturb w3, [x1, -4]\n"
         ".rept 20; mul x4, x4, x4; .endr\n"
         "ldurb w2, [x1, -4]")
    END_REGION();
    return 0;
}
