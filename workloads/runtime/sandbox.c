/*
 * As much of wasm2c's runtime as a kernel needs, with a linear memory of our
 * choosing. The code has no bounds checks, as when guard pages stand in for
 * them, but there are no guard pages: this is for timing, not for protection.
 */

#include "sandbox.h"

#include <wasm-rt.h>

#include "internal.h"

#define TABLE_OFFSET (SANDBOX_RESERVED_BYTES - PAGE_BYTES)

/* What wasm2c makes of a module called "kernel". */
void wasm2c_kernel_instantiate(void *instance);
uint32_t w2c_kernel_row(void *instance, uint32_t arrays, uint32_t phase,
                        uint32_t i, uint32_t j, uint32_t mini);

/* It holds a memory, a table and a stack pointer. */
static uint64_t instance[32];
static wasm_rt_memory_t linear;

void
start_sandbox(char *memory, size_t bytes, const size_t *arrays, int count)
{
    linear = (wasm_rt_memory_t){.data = (uint8_t *)memory, .size = bytes};
    wasm2c_kernel_instantiate(instance);
    for (int a = 0; a < count; a++)
        ((uint32_t *)(memory + TABLE_OFFSET))[a] = arrays[a];
}

int
sandboxed_row(int phase, int i, int j, bool mini)
{
    return (int)w2c_kernel_row(instance, TABLE_OFFSET, phase, i, j, mini);
}

void
wasm_rt_allocate_memory(wasm_rt_memory_t *memory, uint64_t initial_pages,
                        uint64_t max_pages, bool is64, uint32_t page_size)
{
    (void)max_pages;
    if (is64 || initial_pages * page_size > TABLE_OFFSET)
        fail(STATUS_WRONG, "the kernel has too much data of its own");
    *memory = linear;
}

void
wasm_rt_allocate_funcref_table(wasm_rt_funcref_table_t *table,
                               uint32_t elements, uint32_t max_elements)
{
    *table = (wasm_rt_funcref_table_t){
        .data = calloc(elements, sizeof *table->data),
        .max_size = max_elements,
        .size = elements,
    };
}

bool
wasm_rt_is_initialized(void)
{
    return linear.data != NULL;
}

void
wasm_rt_trap(wasm_rt_trap_t trap)
{
    fail(STATUS_WRONG, "WebAssembly trap %d", trap);
}
