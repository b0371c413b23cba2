/* The data of three programs that make many calls, and one build of them. */

#ifndef WORKLOADS_DEFENCES_TAG_CFI_PROGRAMS_H
#define WORKLOADS_DEFENCES_TAG_CFI_PROGRAMS_H

#include "checks.h"

/* An operation is a leaf of the search or of an expression, or a key. */
#define UNIT_OPS 64
#define SEARCH_DEPTH 3
#define MOVES 4

struct node
{
    const void *table;
    const struct node *left, *right;
    uint64_t constant;
};

struct value
{
    uint64_t number;
    uint64_t depth;
};

/* A function pointer, as this build has them. */
typedef const void *handle;

struct build
{
    void (*functions[ENTRY_COUNT])(void);
    bool handles_are_entries;
    int (*search)(uint64_t position, int depth);
    void (*evaluate)(const struct node *node, struct value *result);
    void (*sort)(uint32_t *keys, size_t count, handle compare);
    /* Calls `attack` with the record of a frame that is about to return. */
    void (*expose_frame)(void (*attack)(frame_record));
};

extern const struct build plain_build, shadow_build, locking_build,
    range_build, tag_build, ldg_build;

#endif
