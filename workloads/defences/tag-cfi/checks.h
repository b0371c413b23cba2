/* What each scheme adds to a call or a return. */

#ifndef WORKLOADS_DEFENCES_TAG_CFI_CHECKS_H
#define WORKLOADS_DEFENCES_TAG_CFI_CHECKS_H

#include "runtime/defence.h"

#define RESERVED_TAG 1
#define INLINE __attribute__((always_inline)) static inline

/* A virtual table of one function, or an entry in the table of those whose
 * address is taken. `label` stands for the function's type. */
struct entry
{
    _Alignas(GRANULE_BYTES) void (*function)(void);
    uint32_t label;
};

enum label
{
    EVALUATES = 0x51,
    COMPARES,
};

/* The entries of one type are together. */
enum
{
    CONSTANT,
    SUM,
    PRODUCT,
    LARGER,
    ASCENDING,
    DESCENDING,
    ENTRY_COUNT,
};

/* Read-only, once it is filled in. */
extern struct entry *entries;

/* A frame record is the caller's frame pointer, and the return address. */
typedef volatile uintptr_t *frame_record;

/* x18 points past the top of the shadow stack. */
INLINE frame_record
push_shadow(frame_record frame, void *return_address)
{
    __asm__ volatile("str %0, [x18], #8" : : "r"(return_address) : "memory");
    return frame;
}

INLINE void
pop_shadow(frame_record *frame)
{
    uintptr_t kept;
    __asm__ volatile("ldr %0, [x18, #-8]!" : "=r"(kept) : : "memory");
    if ((*frame)[1] != kept)
        bug_stopped("a return address is not the shadow stack's");
}

/* The compiler's own accesses to it go through SP, and so are not checked. */
INLINE frame_record
tag_return_address(frame_record frame, uint64_t tag)
{
    uintptr_t granule = (uintptr_t)&frame[1] & -(uintptr_t)GRANULE_BYTES;
    __asm__ volatile("stg %0, [%1]"
                     :
                     : "r"(tag << 56), "r"(granule)
                     : "memory");
    return frame;
}

INLINE void
unlock_return_address(frame_record *frame)
{
    tag_return_address(*frame, 0);
}

/* In the manner of Clang's checks: one comparison, for range and alignment. */
INLINE const struct entry *
entry_in_range(const void *pointer, enum label label)
{
    size_t first = label == EVALUATES ? CONSTANT : ASCENDING;
    size_t count = (label == EVALUATES ? ASCENDING : ENTRY_COUNT) - first;
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)&entries[first];
    if ((offset >> 4 | offset << 60) >= count)
        bug_stopped("a call's target is not in the table");
    return pointer;
}

INLINE const struct entry *
labelled(const struct entry *entry, enum label label)
{
    if (entry->label != label)
        bug_stopped("a call's target is of another type");
    return entry;
}

INLINE const void *
aligned(const void *pointer)
{
    return (const void *)((uintptr_t)pointer & -(uintptr_t)GRANULE_BYTES);
}

/* The load is the check, but only on a page that has tags. */
INLINE const struct entry *
entry_by_tag(const void *pointer, enum label label)
{
    return labelled(with_tag(aligned(pointer), RESERVED_TAG), label);
}

/* A page that has no tags reads as tag 0, so this holds anywhere. */
INLINE const struct entry *
entry_by_ldg(const void *pointer, enum label label)
{
    const struct entry *entry = with_memory_tag(aligned(pointer));
    if (tag_of(entry) != RESERVED_TAG)
        bug_stopped("a call's target lacks the tables' tag");
    return labelled(entry, label);
}

#endif
