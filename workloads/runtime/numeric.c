/* Runs a numeric kernel in one form, and checks it against the other. */

#include "rows.h"

DECLARE_MODULE(kernel);

static struct instance measured;
static uint64_t calls[MAX_CALLS];
static size_t call_count;

static void
kernel(uint64_t ops)
{
    calls[call_count++] = ops;
    advance(&measured, ops);
}

static void
start(struct instance *instance, char *memory, bool wasm)
{
    static const struct module module = MODULE(kernel);
    if (wasm)
        start_sandboxed(instance, memory, &module);
    else
        start_native(instance, memory, kernel_row);
}

static uint64_t
whole_run(const struct shape *shape)
{
    uint64_t work = 0;
    for (int p = 0; p < MAX_PHASES; p++)
        work += shape->phases[p].work;
    return work * (shape->repeats ? shape->repeats : 1);
}

void
run_kernel(const struct shape *shape, bool mini, bool wasm)
{
    if (!mini)
        expect("the length of a whole run", workload.ops, whole_run(shape));
    size_t bytes = lay_out(shape, mini);
    start(&measured, map_checked(bytes), wasm);
    kernel(warm_ops());
    measure(kernel);

    struct instance other;
    start(&other, map_untagged(bytes), !wasm);
    for (size_t call = 0; call < call_count; call++)
        advance(&other, calls[call]);
    expect_same_arrays(&measured, &other);
}
