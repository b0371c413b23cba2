/*
 * One allocator under several policies, so that a policy's cost is all that
 * differs. A policy is not thread-safe: dropin.c adds the lock.
 */

#ifndef WORKLOADS_HEAP_HEAP_H
#define WORKLOADS_HEAP_HEAP_H

#include "policy.h"

/* Call heap_start once. A failure ends the process. */
const struct heap_policy *heap_start(struct heap_options options);

/* How many sweeps have finished. */
size_t heap_sweeps(void);

#endif
