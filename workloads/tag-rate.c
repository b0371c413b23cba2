/*
 * The tag instructions of Noh et al., "ARM MTE Performance in Practice",
 * Figure 8, and IRG from the same logs. All go to one address. LDG merges into
 * its destination, so its loop is five chains of dependences.
 */

#include <string.h>

#include "runtime/rate.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "One tag instruction at one address, as fast as it goes",
         .optimisation = 2, .ops = 200000000, .simulated_ops = 20000,
         .uses_tags = 1);

CHOICE(op, "stg", "irg|irg-chain|ldg|stg|st2g|stzg|stz2g|stgp|dc-gva",
       "the instruction; in irg-chain each waits for the last");

#define NEW_TAG 5
#define FILLER UINT64_C(0x5555555555555555)

static uint64_t *line;
static void *held;

#define KERNEL(name, text)                                                    \
    static void name(uint64_t ops)                                            \
    {                                                                         \
        RATE_LOOP(text, ops, line, held);                                     \
    }

KERNEL(irg, "irg \\r, %[at]")
KERNEL(irg_chain, "irg x13, x13")
KERNEL(ldg, "ldg \\r, [%[at]]")
KERNEL(stg, "stg \\r, [%[at]]")
KERNEL(st2g, "st2g \\r, [%[at]]")
KERNEL(stzg, "stzg \\r, [%[at]]")
KERNEL(stz2g, "stz2g \\r, [%[at]]")
KERNEL(stgp, "stgp \\r, \\r, [%[at]]")
KERNEL(dc_gva, "dc gva, %[at]")

/* In the order of the choices. */
static const struct instruction
{
    kernel_function *kernel;
    unsigned granules; /* that it tags */
    bool zeroes;
} instructions[] = {
    {irg, 0, false},  {irg_chain, 0, false}, {ldg, 0, false},
    {stg, 1, false},  {st2g, 2, false},      {stzg, 1, true},
    {stz2g, 2, true}, {stgp, 1, false},      {dc_gva, 4, false},
};

void
run_workload(void)
{
    const struct instruction *it = &instructions[op.value];
    uint64_t *buffer = map_checked(PAGE_BYTES);
    memset(buffer, (char)FILLER, LINE_BYTES);
    line = with_tag(buffer, NEW_TAG);
    held = with_tag(buffer, it->granules ? NEW_TAG : 0);
    measure(it->kernel);

    expect("the address", (uintptr_t)with_tag(held, NEW_TAG), (uintptr_t)line);
    expect("having a tag", tag_of(held) != 0, true);
    if (it->kernel == ldg)
        expect("the tag loaded", tag_of(held), tag_of(buffer));
    for (size_t granule = 0; granule < it->granules; granule++) {
        uint64_t *word = line + 2 * granule;
        expect("a granule's tag", memory_tag(word), NEW_TAG);
        expect("its data", *word,
               it->kernel == stgp ? (uintptr_t)held
               : it->zeroes       ? 0
                                  : FILLER);
    }
}
