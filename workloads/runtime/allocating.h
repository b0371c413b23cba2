/* Programs that do little but allocate, and the bugs that such programs have.
 */

#ifndef WORKLOADS_RUNTIME_ALLOCATING_H
#define WORKLOADS_RUNTIME_ALLOCATING_H

#include "heap/heap.h"
#include "workload.h"

/* Measures trees, strings or buffers, with about `live_bytes` allocated. */
void measure_allocating(const struct heap_policy *heap,
                        const struct parameter *kernel, size_t live_bytes);

_Noreturn void commit_heap_bug(const struct heap_policy *heap,
                               const struct parameter *bug);

#endif
