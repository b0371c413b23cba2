/*
 * ColorGuard with MTE, from Noh et al., "ARM MTE Performance in Practice",
 * section 5.2.1. WebAssembly's code can reach 8 GiB past the start of its
 * memory. Guard pages leave all that empty. With a tag for each sandbox,
 * fourteen others fit there instead.
 */

#include <string.h>
#include <sys/mman.h>

#include "runtime/defence.h"
#include "runtime/rows.h"

WORKLOAD(.summary = "Numeric kernels in adjacent WebAssembly sandboxes",
         .optimisation = 2, .ops = 500000000, .simulated_ops = 100000);

CHOICE(scheme, "colorguard",
       "unprotected|guard-pages|bounds-checks|colorguard",
       "what keeps a sandbox from its neighbours");
CHOICE(kernel, "gemm", "atax|cholesky|gemm|jacobi-2d|seidel-2d|syrk",
       "what each sandbox runs");
CHOICE(dataset, "large", "large|mini",
       "PolyBench's LARGE sizes, or tiny ones");
NUMBER(sandboxes, "2", "2..32", "how many there are");
NUMBER(running, "1", "1..32",
       "how many of them take turns; the rest are idle");
CHOICE(bug, "none", "none|escape", "commit this, and measure nothing");

#define MAX_SANDBOXES 32
#define REACH_BYTES (UINT64_C(8) << 30)
#define SLOT_BYTES (UINT64_C(576) << 20)
#define TURN_OPS 50000

_Static_assert(NONZERO_TAG_COUNT *SLOT_BYTES > REACH_BYTES,
               "the next sandbox with the same tag is out of reach");

/* The build makes these from each of the choices of kernel. */
#define KERNELS(each)                                                         \
    each(atax) each(cholesky) each(gemm) each(jacobi_2d) each(seidel_2d)      \
        each(syrk)

#define DECLARE(name)                                                         \
    void name##_run(void);                                                    \
    row_function name##_row;                                                  \
    DECLARE_MODULE(name);                                                     \
    DECLARE_MODULE(name##_checked);
KERNELS(DECLARE)

#define LIST(name)                                                            \
    {name##_run, name##_row, MODULE(name), MODULE(name##_checked)},
static const struct
{
    void (*run)(void);
    row_function *native;
    struct module unchecked, checked;
} kernels[] = {KERNELS(LIST)};

static struct instance instances[MAX_SANDBOXES];
static uint64_t calls[MAX_CALLS];
static size_t call_count;

/* Each of `count` instances performs its share, in turns. */
static void
share(struct instance *first, size_t count, uint64_t ops)
{
    for (uint64_t left = ops / running.value; left > 0;) {
        uint64_t turn = left < TURN_OPS ? left : TURN_OPS;
        for (size_t i = 0; i < count; i++)
            advance(&first[i], turn);
        left -= turn;
    }
}

static void
run(uint64_t ops)
{
    calls[call_count++] = ops;
    share(instances, running.value, ops);
}

static void
make_sandboxes(size_t bytes)
{
    bool coloured = chosen(&scheme, "colorguard") && tags_are_on();
    size_t pitch = chosen(&scheme, "guard-pages") ? REACH_BYTES : SLOT_BYTES;
    char *pool =
        mmap(NULL, (sandboxes.value - 1) * pitch + REACH_BYTES, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pool == MAP_FAILED)
        refuse("the address space has no room for so many sandboxes");
    for (size_t i = sandboxes.value; i-- > 0;) {
        char *memory = pool + i * pitch;
        if (mprotect(memory, bytes,
                     PROT_READ | PROT_WRITE | (coloured ? PROT_MTE : 0)))
            refuse("there is not enough memory for so many sandboxes");
        if (coloured)
            memory = with_tag(memory, 1 + i % NONZERO_TAG_COUNT);
        /* Zeroed whatever the scheme, so that pages are met in one order. */
        memory = coloured ? set_tags_and_zero(memory, bytes)
                          : memset(memory, 0, bytes);
        start_sandboxed(&instances[i], memory,
                        chosen(&scheme, "bounds-checks")
                            ? &kernels[kernel.value].checked
                            : &kernels[kernel.value].unchecked);
    }
}

/* The first sandbox's pointers to its arrays come to be a slot too high. */
static _Noreturn void
escape(size_t bytes)
{
    char *before = memcpy(map_untagged(bytes), instances[1].memory, bytes);
    uint32_t *arrays = sandbox_arrays(instances[0].memory);
    for (int a = 0; a < MAX_ARRAYS; a++)
        arrays[a] += SLOT_BYTES;
    advance(&instances[0], warm_ops());
    bug_survived(memcmp(before, instances[1].memory, bytes) != 0);
}

/* The chosen kernel calls this in place of run_kernel(). */
void
run_in_sandboxes(const struct shape *shape, bool mini, bool wasm)
{
    (void)wasm;
    size_t bytes = lay_out(shape, mini);
    make_sandboxes(bytes);
    if (bug.value)
        escape(bytes);
    run(warm_ops() * running.value);
    measure_scheme(run);

    static struct instance native;
    start_native(&native, map_untagged(bytes), kernels[kernel.value].native);
    for (size_t call = 0; call < call_count; call++)
        share(&native, 1, calls[call]);
    for (size_t i = 0; i < running.value; i++)
        expect_same_arrays(&instances[i], &native);
}

void
run_workload(void)
{
    if (running.value > sandboxes.value)
        refuse("running must be no more than sandboxes");
    set_embedded("dataset", dataset.text);
    kernels[kernel.value].run();
}
