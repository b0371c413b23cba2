/*
 * Loops that each exercise one core mechanism on cached, tagged memory. Each
 * is a region of ITERATIONS iterations. Arguments name the loops to run.
 */

#include <string.h>

#include "guest.h"

enum
{
    ITERATIONS = 1000,
};

/* x0 and x1 point to the starts of different pages. */
#define LOOP(name, body)                                                      \
    static void name(char *first, char *second)                               \
    {                                                                         \
        __asm__ volatile("mov x0, %0; mov x1, %1; mov x9, %2\n"               \
                         ".balign 64\n"                                       \
                         "1:" body "\n"                                       \
                         "subs x9, x9, 1; b.ne 1b"                            \
                         :                                                    \
                         : "r"(first), "r"(second), "i"(ITERATIONS)           \
                         : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x9",    \
                           "v0", "cc", "memory");                             \
    }

#define TEN(text) ".rept 10\n" text "\n.endr"

LOOP(irg, TEN("irg x3, x0"))
LOOP(irg_chain, TEN("irg x3, x3"))
LOOP(stg, TEN("stg x0, [x0]"))
LOOP(st2g, TEN("st2g x0, [x0]"))
LOOP(stz2g, TEN("stz2g x0, [x0]"))
LOOP(dc_gva, TEN("dc gva, x0"))
LOOP(load_chain, TEN("ldr x1, [x1]"))
LOOP(pair, "stp x3, x4, [x0]")
LOOP(loads_and_stores, TEN("ldr x3, [x0]; str x4, [x0, 128]"))
LOOP(forward, "str x3, [x0]; ldr x3, [x0]; add x3, x3, 1")
LOOP(forward_across_stg, "str x3, [x0]; stg x0, [x0]; ldr x3, [x0]")
/* The tag store's address comes late, and after the load that precedes it. */
#define LATE_STG(offset)                                                      \
    "sub x5, sp, 32; ldr x3, [sp, -32]; mul x3, x3, xzr; mul x3, x3, x3;"     \
    "add x5, x5, x3; stg x5, [x5, " #offset "]"
LOOP(stg_under_unchecked_load, LATE_STG(0))
LOOP(stg_beside_unchecked_load, LATE_STG(16))
LOOP(same_offset, "ldr x3, [x1]; add x3, x3, 1; str x3, [x0]")
LOOP(other_offset, "ldr x3, [x1, 64]; add x3, x3, 1; str x3, [x0]")
LOOP(ldg, TEN("ldg x3, [x0]; ldg x4, [x0]"))
LOOP(loads, TEN("ldr x3, [x0]"))
LOOP(stores, TEN("str x3, [x0]"))
LOOP(fenced_store, "str x3, [sp, -16]; dmb st")
LOOP(forward_vector, "str d0, [sp, -16]; ldr d0, [sp, -16]")
LOOP(vector_store, "str d0, [x0]")
LOOP(mixed_stores, "stp x3, x4, [x0]; str x3, [sp, -16]")

#define ENTRY(name) {#name, name}

static const struct
{
    const char *name;
    void (*run)(char *, char *);
} loops[] = {
    ENTRY(irg),
    ENTRY(irg_chain),
    ENTRY(stg),
    ENTRY(st2g),
    ENTRY(stz2g),
    ENTRY(dc_gva),
    ENTRY(load_chain),
    ENTRY(pair),
    ENTRY(loads_and_stores),
    ENTRY(forward),
    ENTRY(forward_across_stg),
    ENTRY(stg_under_unchecked_load),
    ENTRY(stg_beside_unchecked_load),
    ENTRY(same_offset),
    ENTRY(other_offset),
    ENTRY(ldg),
    ENTRY(loads),
    ENTRY(stores),
    ENTRY(fenced_store),
    ENTRY(forward_vector),
    ENTRY(vector_store),
    ENTRY(mixed_stores),
};

int
main(int argc, char **argv)
{
    check_tags();
    char *pages = map(8192, true);
    *(char **)(pages + 4096) = pages + 4096;
    for (int arg = 1; arg < argc; arg++) {
        size_t i = 0;
        while (strcmp(loops[i].name, argv[arg]) != 0) {
            if (++i == sizeof(loops) / sizeof(loops[0]))
                return 1;
        }
        loops[i].run(pages, pages + 4096);
        BEGIN_REGION();
        loops[i].run(pages, pages + 4096);
        END_REGION();
    }
    return 0;
}
