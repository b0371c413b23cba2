#include "rows.h"

#include <math.h>
#include <string.h>

/* With at least 8 bytes to an operation, this passes a 12 MiB cache. */
#define WARM_OPS (UINT64_C(3) << 19)
#define PATTERN_LENGTH 509
#define TOLERANCE 1e-9

static const struct shape *shape;
static bool mini;
static int phase_count;
static uint64_t total_work;

/* As PolyBench allocates them, every array starts a page. */
static size_t offsets[MAX_ARRAYS + 1];

/* Small values, so that no kernel overflows however often it is repeated. */
static void
fill(double *array, size_t length)
{
    static double pattern[PATTERN_LENGTH];
    for (int k = 0; pattern[PATTERN_LENGTH - 1] == 0; k++)
        pattern[k] = (1 + k * k % 61) / 262144.0;
    for (size_t at = 0; at < length; at += PATTERN_LENGTH) {
        size_t left = length - at;
        memcpy(array + at, pattern,
               (left < PATTERN_LENGTH ? left : PATTERN_LENGTH) *
                   sizeof *array);
    }
}

static struct instance
make_instance(char *memory, row_function *native)
{
    struct instance made = {.memory = memory, .native = native};
    for (int a = 0; a < MAX_ARRAYS; a++) {
        made.arrays[a] = (double *)(memory + offsets[a]);
        fill(made.arrays[a], shape->arrays[a]);
    }
    for (ptrdiff_t k = 0; k < shape->diagonal; k++)
        made.arrays[0][k * shape->diagonal + k] = 2;

    /* Apart, so that one phase does not find the next one's rows cached. */
    for (int p = 0; p < phase_count; p++) {
        const struct phase *phase = &shape->phases[p];
        made.cursors[p].i =
            phase->typical ? phase->typical : phase->outer * p / phase_count;
    }
    return made;
}

void
start_native(struct instance *instance, char *memory, row_function *row)
{
    *instance = make_instance(memory, row);
}

void
start_sandboxed(struct instance *instance, char *memory,
                const struct module *module)
{
    *instance = make_instance(memory, NULL);
    start_sandbox(&instance->sandbox, module, memory, offsets[MAX_ARRAYS]);
    for (int a = 0; a < MAX_ARRAYS; a++)
        sandbox_arrays(memory)[a] = offsets[a];
}

static void
take_rows(struct instance *instance, int p)
{
    const struct phase *phase = &shape->phases[p];
    struct cursor at = instance->cursors[p];
    while (at.owed > at.length / 2.0) {
        int length =
            instance->native
                ? instance->native(instance->arrays, p, at.i, at.j, mini)
                : sandboxed_row(&instance->sandbox, p, at.i, at.j, mini);
        at.length = length ? length : at.length;
        at.owed -= length;
        at.work += length;
        if (++at.j < phase->inner)
            continue;
        at.j = 0;
        at.i = at.i + 1 < phase->outer ? at.i + 1 : 0;
        if (++at.rows == phase->outer) {
            expect("the work of a phase", at.work, phase->work);
            at.rows = 0;
            at.work = 0;
        }
    }
    instance->cursors[p] = at;
}

/* How much of the first `ops` operations of a run is a phase's. */
static double
share_of(int p, uint64_t ops)
{
    double work = (double)shape->phases[p].work;
    if (!shape->in_turn)
        return (double)ops * work / (double)total_work;
    uint64_t runs = ops / total_work;
    double left = (double)(ops % total_work);
    for (int before = 0; before < p; before++)
        left -= (double)shape->phases[before].work;
    return (double)runs * work + (left < 0 ? 0 : left < work ? left : work);
}

void
advance(struct instance *instance, uint64_t ops)
{
    while (ops > 0) {
        uint64_t now = ops < total_work ? ops : total_work;
        for (int p = 0; p < phase_count; p++) {
            instance->cursors[p].owed +=
                share_of(p, instance->ops + now) - share_of(p, instance->ops);
            take_rows(instance, p);
        }
        instance->ops += now;
        ops -= now;
    }
}

/* The forms round differently, as only native code has fused multiply-adds. */
void
expect_same_arrays(const struct instance *one, const struct instance *other)
{
    for (size_t at = offsets[0]; at < offsets[MAX_ARRAYS]; at += PAGE_BYTES) {
        const double *ours = (const double *)(one->memory + at);
        const double *theirs = (const double *)(other->memory + at);
        if (!mini && !memcmp(one->memory + at, other->memory + at, PAGE_BYTES))
            continue;
        for (size_t k = 0; k < PAGE_BYTES / sizeof *ours; k++) {
            double allowed = TOLERANCE * (fabs(theirs[k]) + 1e-3);
            if (!(fabs(ours[k] - theirs[k]) <= allowed))
                fail(STATUS_WRONG,
                     "wrong result: %.17g, where the other form has %.17g",
                     ours[k], theirs[k]);
        }
    }
}

size_t
lay_out(const struct shape *its_shape, bool is_mini)
{
    shape = its_shape;
    mini = is_mini;
    while (phase_count < MAX_PHASES && shape->phases[phase_count].work)
        total_work += shape->phases[phase_count++].work;
    offsets[0] = SANDBOX_RESERVED_BYTES;
    for (int a = 0; a < MAX_ARRAYS; a++) {
        size_t bytes = shape->arrays[a] * sizeof(double);
        offsets[a + 1] =
            offsets[a] + (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    }
    return offsets[MAX_ARRAYS];
}

uint64_t
warm_ops(void)
{
    return mini ? total_work : WARM_OPS;
}
