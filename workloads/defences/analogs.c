/*
 * Stand-ins for MTE, which were used before there was hardware, as Noh et al.
 * describe them in "ARM MTE Performance in Practice", section 6.1. They run
 * five of our other workloads, so each can be held against the real thing.
 *
 * HAKC's makes a plain store for each instruction with which the allocator
 * would set tags. SFITag's also makes a load beside every access, which the
 * build adds to the workload's assembly. Neither protects anything.
 */

#include <malloc.h>
#include <stdlib.h>

#include "runtime/defence.h"

WORKLOAD(.summary = "Five workloads under MTE, or a stand-in for it",
         .optimisation = 2, .ops = 16777216, .simulated_ops = 20000,
         .tags_heap = 1);

CHOICE(scheme, "unprotected", "unprotected|hakc|sfitag",
       "a stand-in is for mte=off; real MTE is unprotected with mte on");
CHOICE(kernel, "viterbi",
       "array-list|malloc-free|random-write|store-loop|viterbi",
       "the workload");
CHOICE(dataset, "large", "large|mini", "its own defaults, or tiny sizes");
CHOICE(bug, "none", "none|overflow", "commit this, and measure nothing");

/* The build makes these from each of the choices of kernel. */
#define KERNELS(each)                                                         \
    each(array_list) each(malloc_free) each(random_write) each(store_loop)    \
        each(viterbi)

#define DECLARE(name)                                                         \
    void name##_run(void), name##_hakc_run(void), name##_sfitag_run(void);
KERNELS(DECLARE)

#define LIST(name) {name##_run, name##_hakc_run, name##_sfitag_run},
static void (*const kernels[][3])(void) = {KERNELS(LIST)};

static uint64_t pretended_tags;

#define PLAIN_STORE "str %0, [%1]"
OVER_GRANULES(pretend_to_tag, PLAIN_STORE, PLAIN_STORE, PLAIN_STORE,
              &pretended_tags)

/* Under a stand-in, the workload's calls come to these two. */
void *
pretending_malloc(size_t bytes)
{
    void *block = malloc(bytes);
    return block ? pretend_to_tag(block, bytes) : NULL;
}

void
pretending_free(void *block)
{
    free(block ? pretend_to_tag(block, malloc_usable_size(block)) : NULL);
}

static _Noreturn void
overflow(void)
{
    void *(*volatile allocate)(size_t) =
        scheme.value ? pretending_malloc : malloc;
    volatile char *block = allocate(GRANULE_BYTES);
    volatile char *neighbour = allocate(GRANULE_BYTES);
    *neighbour = 0;
    /* Byte by byte, as a string's copy would go. */
    for (ptrdiff_t at = 0; *neighbour == 0 && at < PAGE_BYTES; at++)
        block[at] = 1;
    bug_survived(*neighbour != 0);
}

void
run_workload(void)
{
    if (bug.value)
        overflow();
    if (chosen(&dataset, "mini")) {
        set_embedded("size", "4KiB");
        set_embedded("length", "50");
        set_embedded("states", "20");
    }
    kernels[kernel.value][scheme.value]();
}
