/* A measurement that several threads make together. */

#ifndef WORKLOADS_RUNTIME_THREADS_H
#define WORKLOADS_RUNTIME_THREADS_H

#include <stdint.h>

#define MAX_THREADS 4

typedef void thread_function(unsigned thread, uint64_t ops);

/* Like measure(), with each of `count` threads performing every operation. A
 * region lasts until the slowest has finished. Each thread first performs
 * `warm_ops` more, untimed. */
void measure_threads(unsigned count, thread_function *kernel,
                     uint64_t warm_ops);

#endif
