/* Tag instructions, for the runtime and for the allocator. */

#ifndef WORKLOADS_ARCH_TAGS_H
#define WORKLOADS_ARCH_TAGS_H

#include <stdbool.h>
#include <stddef.h>

#include "address.h"

#define NONZERO_TAG_COUNT 15

#define PAIR_BYTES 32
/* Below this, DC GVA would save no instruction. */
#define TAG_BY_LINE_BYTES 192

static inline bool
dc_blocks_are_lines(void)
{
    uint64_t dczid;
    __asm__("mrs %0, dczid_el0" : "=r"(dczid));
    return (dczid & 0x1f) == 4;
}

#define TAG_AT(text, address)                                                 \
    __asm__ volatile("\t" text : : "r"(address), "r"(extra) : "memory")

/* Defines a function that covers one or more whole granules. It lets stores
 * overlap, which spares it branches. In each instruction %0 is the address,
 * and %1 `operand`. */
#define OVER_GRANULES(name, granule, pair, line, operand)                     \
    static inline void *name(void *start, size_t bytes)                       \
    {                                                                         \
        const void *extra = (operand);                                        \
        char *at = start, *end = at + bytes;                                  \
        if (bytes < PAIR_BYTES) {                                             \
            TAG_AT(granule, at);                                              \
            return start;                                                     \
        }                                                                     \
        TAG_AT(pair, at);                                                     \
        if (bytes >= TAG_BY_LINE_BYTES && dc_blocks_are_lines()) {            \
            TAG_AT(pair, at + PAIR_BYTES);                                    \
            at += LINE_BYTES - (uintptr_t)at % LINE_BYTES;                    \
            for (; end - at > LINE_BYTES; at += LINE_BYTES)                   \
                TAG_AT(line, at);                                             \
            TAG_AT(pair, end - LINE_BYTES);                                   \
        } else {                                                              \
            while ((at += PAIR_BYTES) < end - PAIR_BYTES)                     \
                TAG_AT(pair, at);                                             \
        }                                                                     \
        TAG_AT(pair, end - PAIR_BYTES);                                       \
        return start;                                                         \
    }

/* Both give the memory the tag of `start`, and return that. */
OVER_GRANULES(set_tags, "stg %0, [%0]", "st2g %0, [%0]", "dc gva, %0", start)
OVER_GRANULES(set_tags_and_zero, "stzg %0, [%0]", "stz2g %0, [%0]",
              "dc gzva, %0", start)

/* The pointer, with the tag that its memory has. */
static inline void *
with_memory_tag(const void *pointer)
{
    __asm__ volatile("ldg %0, [%0]" : "+r"(pointer) : : "memory");
    return (void *)pointer;
}

/* `excluded` has a bit for each tag that it must not get. */
static inline void *
with_random_tag(void *pointer, uint64_t excluded)
{
    __asm__ volatile("irg %0, %0, %1" : "+r"(pointer) : "r"(excluded));
    return pointer;
}

static inline unsigned
next_tag(unsigned tag)
{
    return tag == NONZERO_TAG_COUNT ? 1 : tag + 1;
}

#endif
