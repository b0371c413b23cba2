/* Sizes of memory, and the tag in a pointer's top byte. */

#ifndef WORKLOADS_ARCH_ADDRESS_H
#define WORKLOADS_ARCH_ADDRESS_H

#include <stdint.h>

#define GRANULE_BYTES 16
#define LINE_BYTES 64
#define PAGE_BYTES 4096

static inline unsigned
tag_of(const void *pointer)
{
    return (uintptr_t)pointer >> 56 & 0xf;
}

static inline void *
with_tag(const void *pointer, uint64_t tag)
{
    return (void *)((uintptr_t)pointer << 8 >> 8 | tag << 56);
}

#endif
