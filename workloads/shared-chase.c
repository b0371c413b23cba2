/*
 * Raphael Dichler's parallel chase, as it was measured. Its 16-byte nodes form
 * two cycles, which threads take in turn. So one thread visits half the nodes,
 * two share only lines, and threads 3 and 4 start two nodes ahead of 1 and 2.
 */

#include "runtime/chain.h"
#include "runtime/threads.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Threads chase pointers through the same lines",
         .optimisation = 3, .ops = 16777216, .simulated_ops = 10000);

SIZE(size, "16MiB", "1KiB..4GiB", "bytes in the two cycles together");
NUMBER(threads, "1", "1..4", "each makes every hop");
CHOICE(access, "read", "read|write",
       "write also increments a byte of each node");

#define CYCLES 2
#define NODE_BYTES 16
#define LEAD 2
#define COUNTED_BYTE 9

static struct
{
    _Alignas(LINE_BYTES) void **node;
} positions[MAX_THREADS];

static void
read_nodes(unsigned thread, uint64_t hops)
{
    __asm__ volatile(".balign 16\n"
                     "1:  ldr %0, [%0]\n"
                     "    subs %1, %1, #1\n"
                     "    b.ne 1b\n"
                     : "+r"(positions[thread].node), "+r"(hops)
                     :
                     : "cc", "memory");
}

static void
write_nodes(unsigned thread, uint64_t hops)
{
    __asm__ volatile(".balign 32\n"
                     "1:  ldrb w9, [%0, %2]\n"
                     "    add w9, w9, #1\n"
                     "    strb w9, [%0, %2]\n"
                     "    ldr %0, [%0]\n"
                     "    subs %1, %1, #1\n"
                     "    b.ne 1b\n"
                     : "+r"(positions[thread].node), "+r"(hops)
                     : "i"(COUNTED_BYTE)
                     : "x9", "cc", "memory");
}

void
run_workload(void)
{
    struct chains chains = make_chains(size.value, NODE_BYTES, CYCLES);
    uint64_t warm_hops = 0;
    for (unsigned thread = 0; thread < threads.value; thread++) {
        positions[thread].node =
            warm_start(&chains, thread % CYCLES, &warm_hops);
        if (thread >= CYCLES)
            read_nodes(thread, LEAD);
    }
    bool writes = chosen(&access, "write");
    measure_threads(threads.value, writes ? write_nodes : read_nodes,
                    warm_hops);

    for (unsigned thread = 0; thread < threads.value; thread++) {
        uint64_t hops = total_ops() + (thread >= CYCLES ? LEAD : 0);
        expect("a thread's last node", (uintptr_t)positions[thread].node,
               (uintptr_t)node_of(&chains, thread % CYCLES, hops));
    }
    /* Threads on one cycle may lose each other's increments. */
    if (writes && threads.value <= CYCLES) {
        uint64_t length = chains.count / CYCLES;
        uint64_t visits =
            (total_ops() - 1) / length + 1 + (warm_hops == length);
        expect("the first node's count",
               ((uint8_t *)node_of(&chains, 0, 0))[COUNTED_BYTE],
               (uint8_t)visits);
    }
}
