/*
 * As much of wasm2c's runtime as a kernel needs, with a linear memory of the
 * caller's choosing. What lies beyond that memory is the caller's affair.
 */

#include "sandbox.h"

#include <wasm-rt.h>

#include "defence.h"
#include "internal.h"

/* Of the sandbox that is being started. */
static wasm_rt_memory_t linear;

void
start_sandbox(struct sandbox *sandbox, const struct module *module,
              char *memory, size_t bytes)
{
    linear = (wasm_rt_memory_t){.data = (uint8_t *)memory, .size = bytes};
    sandbox->row = module->row;
    module->instantiate(sandbox->instance);
}

void
wasm_rt_allocate_memory(wasm_rt_memory_t *memory, uint64_t initial_pages,
                        uint64_t max_pages, bool is64, uint32_t page_size)
{
    (void)max_pages;
    if (is64 || initial_pages * page_size > SANDBOX_TABLE_OFFSET)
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
    if (trap == WASM_RT_TRAP_OOB)
        bug_stopped("an access is out of bounds");
    fail(STATUS_WRONG, "WebAssembly trap %d", trap);
}
