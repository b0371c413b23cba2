/* The one WebAssembly module of a numeric kernel. */

#ifndef WORKLOADS_RUNTIME_SANDBOX_H
#define WORKLOADS_RUNTIME_SANDBOX_H

#include <stdbool.h>
#include <stddef.h>

/* The start of its linear memory: its stack, and where its arrays are. */
#define SANDBOX_RESERVED_BYTES ((size_t)132 * 1024)

void start_sandbox(char *memory, size_t bytes, const size_t *arrays,
                   int count);
int sandboxed_row(int phase, int i, int j, bool mini);

#endif
