#include "walk.h"

#include "order.h"

static struct walk walk;
static walk_function *take_steps;

static void
list_order(uint64_t *order, struct permutation p, uint64_t first, uint64_t end)
{
    for (uint64_t step = first; step < end; step++)
        order[step] = permute(&p, step);
}

static void
advance_walk(uint64_t ops)
{
    while (ops > 0) {
        uint64_t left = walk.count - walk.step;
        uint64_t steps = ops < left ? ops : left;
        take_steps(walk.words, walk.order, walk.step, walk.step + steps);
        ops -= steps;
        walk.step += steps;
        if (walk.step == walk.count) {
            walk.step = 0;
            walk.pass++;
        }
    }
}

static struct walk
measure_steps(uint64_t *words, const uint64_t *order, uint64_t count,
              walk_function *steps)
{
    walk = (struct walk){.words = words, .order = order, .count = count};
    take_steps = steps;
    measure(advance_walk);
    return walk;
}

struct walk
measure_walk(size_t bytes, enum walk_kind kind, walk_function *steps)
{
    uint64_t count = bytes / sizeof(uint64_t);
    struct permutation p = make_permutation(count);
    struct plan plan = make_plan(count, total_ops() + 1);

    uint64_t *order = map_untagged((count + 1) * sizeof *order);
    list_order(order, p, 0, plan.used);
    list_order(order, p, plan.warm, count);
    order[count] = order[0];

    uint64_t *words = map_checked(bytes);
    bool reads = kind == WALK_READS;
    for (uint64_t step = 0; reads && step < plan.used; step++)
        words[order[step]] = step;
#pragma GCC unroll 8
    for (uint64_t step = plan.warm; step < count; step++)
        words[order[step]] = reads ? step : 0;
    for (uint64_t step = plan.warm; reads && step < count; step++)
        (void)((volatile uint64_t *)words)[order[step]];
    return measure_steps(words, order, count, steps);
}

struct walk
measure_sweep(size_t bytes, enum walk_kind kind, walk_function *steps)
{
    uint64_t count = bytes / sizeof(uint64_t);
    uint64_t *words = map_checked(bytes + GRANULE_BYTES);
    if (kind == WALK_READS) {
        for (uint64_t step = 0; step < count && step < total_ops(); step++)
            words[step] = step;
        size_t warm = WARM_LINES * LINE_BYTES;
        warm = bytes < warm ? bytes : warm;
        touch_lines((char *)words + bytes - warm, warm, LINE_BYTES);
    }
    return measure_steps(words, NULL, count, steps);
}

/* 0 + 1 + ... + (n - 1), modulo 2^64. */
static uint64_t
sum_below(uint64_t n)
{
    return n % 2 ? (n - 1) / 2 * n : n / 2 * (n - 1);
}

uint64_t
sum_of_steps(struct walk taken)
{
    return taken.pass * sum_below(taken.count) + sum_below(taken.step);
}
