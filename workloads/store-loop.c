/*
 * After Noh et al., "ARM MTE Performance in Practice", section 4.4.1. On a
 * core that serialises store checks, an iteration takes the longer of the
 * check and the adds.
 */

#include "runtime/workload.h"

WORKLOAD(.summary = "One store to a fixed address and N dependent adds",
         .optimisation = 2, .ops = 100000000, .simulated_ops = 20000);

NUMBER(adds, "0", "0..256", "dependent adds in each iteration");
CHOICE(page, "tagged", "tagged|untagged",
       "the page stored to; checking stays on for either");
CHOICE(barrier, "none", "none|dmb-st",
       "what follows the store; a barrier serialises stores without MTE");

#define STORED UINT32_C(0x5ca1ab1e)

typedef uint64_t loop_function(uint64_t sum, uint64_t iterations,
                               uint32_t *slot, uint32_t value);

/* store_loops[barriers][adds], whose loop starts a cache line. */
extern loop_function *const store_loops[2][257];
__asm__(".pushsection .data.rel.ro, \"aw\"\n"
        ".balign 8\n"
        "store_loops:\n"
        ".popsection\n"
        ".pushsection .text\n"
        ".balign 4\n"
        "store_loop:\n"
        ".irp barriers, 0, 1\n"
        ".set .Ladds, 0\n"
        ".rept 257\n"
        "1:  bti c\n"
        "    b 2f\n"
        "    .balign 64\n"
        "2:\n"
        "    .rept .Ladds\n"
        "    add x0, x0, #1\n"
        "    .endr\n"
        "    str w3, [x2]\n"
        "    .rept \\barriers\n"
        "    dmb st\n"
        "    .endr\n"
        "    subs x1, x1, #1\n"
        "    b.ne 2b\n"
        "    ret\n"
        "    .pushsection .data.rel.ro, \"aw\"\n"
        "    .quad 1b\n"
        "    .popsection\n"
        "    .set .Ladds, .Ladds + 1\n"
        ".endr\n"
        ".endr\n"
        ".popsection\n");

static uint32_t *slot;
static uint64_t sum;

static void
kernel(uint64_t ops)
{
    sum = store_loops[barrier.value][adds.value](sum, ops, slot, STORED);
}

void
run_workload(void)
{
    /* Mapped for either page, so that checking is always proved to be on. */
    uint32_t *tagged = map_checked(16);
    slot = chosen(&page, "tagged") ? tagged : map_untagged(16);
    measure(kernel);
    expect("the sum", sum, adds.value * total_ops());
    expect("the stored word", *slot, STORED);
}
