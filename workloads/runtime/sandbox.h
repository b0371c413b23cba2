/* A numeric kernel's WebAssembly module, as wasm2c has turned it into C. */

#ifndef WORKLOADS_RUNTIME_SANDBOX_H
#define WORKLOADS_RUNTIME_SANDBOX_H

#include "workload.h"

/* The start of its linear memory: its stack, and where its arrays are. */
#define SANDBOX_RESERVED_BYTES ((size_t)132 * 1024)
#define SANDBOX_TABLE_OFFSET (SANDBOX_RESERVED_BYTES - PAGE_BYTES)

typedef uint32_t module_row(void *instance, uint32_t arrays, uint32_t phase,
                            uint32_t i, uint32_t j, uint32_t mini);

struct module
{
    void (*instantiate)(void *instance);
    module_row *row;
};

#define DECLARE_MODULE(name)                                                  \
    void wasm2c_##name##_instantiate(void *instance);                         \
    module_row w2c_##name##_row
#define MODULE(name) {wasm2c_##name##_instantiate, w2c_##name##_row}

struct sandbox
{
    module_row *row;
    uint64_t instance[32]; /* a memory, a table and a stack pointer */
};

void start_sandbox(struct sandbox *sandbox, const struct module *module,
                   char *memory, size_t bytes);

/* In its linear memory: the offset of each array. */
static inline uint32_t *
sandbox_arrays(char *memory)
{
    return (uint32_t *)(memory + SANDBOX_TABLE_OFFSET);
}

static inline int
sandboxed_row(struct sandbox *sandbox, int phase, int i, int j, bool mini)
{
    return (int)sandbox->row(sandbox->instance, SANDBOX_TABLE_OFFSET, phase, i,
                             j, mini);
}

#endif
