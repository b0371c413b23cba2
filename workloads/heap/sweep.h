/*
 * A linear sweep: take every word of the program's memory for a pointer, mark
 * its granule in a shadow map, and release each quarantined block that has no
 * mark.
 */

#ifndef WORKLOADS_HEAP_SWEEP_H
#define WORKLOADS_HEAP_SWEEP_H

#include "arena.h"

/* A block's state. A sweep may release only what was freed before it began, so
 * frees go to one quarantine while it has the other. */
enum
{
    NOT_QUARANTINED,
    QUARANTINE_A,
    QUARANTINE_B,
    KEPT,    /* an earlier sweep found a pointer to it */
    CLEARED, /* large, and to be recycled */
};

/* What a sweep has released. */
struct harvest
{
    struct
    {
        void *first, *last;
    } lists[CLASS_COUNT];
    bool any_large;
};

/* If `tagged`, a block is released with its own_tag(). */
void sweep_start(bool tagged);

/* Marks from the roots at once. The rest may be left to the background. */
void sweep_begin(uint8_t quarantine);

/* From sweep_begin() until its harvest has been taken. */
bool sweep_is_active(void);

/* The active sweep's, once. NULL if there is none, or none yet and no `wait`.
 */
struct harvest *sweep_harvest(bool wait);

/* A child has no sweeper, so it must not inherit half a sweep. */
void sweep_before_fork(void);
void sweep_in_child(void);

#endif
