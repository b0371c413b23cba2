/* The loop of Noh et al.'s instruction rates. */

#ifndef WORKLOADS_RUNTIME_RATE_H
#define WORKLOADS_RUNTIME_RATE_H

#include "workload.h"

#define RATE_COPIES 20

/* Runs 20 copies of `text`, a subtract and a branch, for `ops` copies in all.
 * In `text`, %[at] is `address` and \r is each of five registers in turn. They
 * start as `value`, which is then given the last one's contents. */
#define RATE_LOOP(text, ops, address, value)                                  \
    do {                                                                      \
        uint64_t rounds = whole_units(ops, RATE_COPIES);                      \
        __asm__ volatile("    .irp r, x9, x10, x11, x12, x13\n"               \
                         "    mov \\r, %[held]\n"                             \
                         "    .endr\n"                                        \
                         "    cbz %[rounds], 2f\n"                            \
                         "    b 1f\n"                                         \
                         "    .balign 64\n"                                   \
                         "1:  .rept 4\n"                                      \
                         "    .irp r, x9, x10, x11, x12, x13\n" text "\n"     \
                         "    .endr\n"                                        \
                         "    .endr\n"                                        \
                         "    subs %[rounds], %[rounds], #1\n"                \
                         "    b.ne 1b\n"                                      \
                         "2:  mov %[held], x13\n"                             \
                         : [rounds] "+r"(rounds), [held] "+r"(value)          \
                         : [at] "r"(address)                                  \
                         : "x9", "x10", "x11", "x12", "x13", "cc", "memory"); \
    } while (0)

#endif
