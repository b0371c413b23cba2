/*
 * Two published chases. form=words is the read-after-read test of Noh et al.,
 * "ARM MTE Performance in Practice", Figure 10: it was built at -O0, so the
 * pointer and the counter pass through the stack on every hop. form=nodes is
 * Raphael Dichler's non-contiguous test, a three-instruction loop.
 */

#include "runtime/chain.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Dependent loads around a random cycle", .optimisation = 0,
         .ops = 16777216, .simulated_ops = 20000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes in the cycle");
CHOICE(form, "words", "words|nodes",
       "8-byte words in unoptimised C, or 16-byte nodes in assembly");

static void **position;

static void
chase_words(uint64_t hops)
{
    void **word = position;
    while (hops-- > 0)
        word = (void **)*word;
    position = word;
}

static void
chase_nodes(uint64_t hops)
{
    __asm__ volatile(".balign 16\n"
                     "1:  ldr %0, [%0]\n"
                     "    subs %1, %1, #1\n"
                     "    b.ne 1b\n"
                     : "+r"(position), "+r"(hops)
                     :
                     : "cc", "memory");
}

void
run_workload(void)
{
    bool words = chosen(&form, "words");
    struct chains chains = make_chains(size.value, words ? 8 : 16, 1);
    uint64_t warm_hops;
    position = warm_start(&chains, 0, &warm_hops);
    chase_nodes(warm_hops);
    measure(words ? chase_words : chase_nodes);
    expect("the last node", (uintptr_t)position,
           (uintptr_t)node_of(&chains, 0, total_ops()));
}
