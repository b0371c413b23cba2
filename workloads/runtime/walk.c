#include "walk.h"

#include "internal.h"

/* Three times the lines of an 8 MiB cache. A larger cache is filled by
 * map_checked(), which touches the whole buffer. */
#define WARM_STEPS (UINT64_C(3) * 8 * 1024 * 1024 / LINE_BYTES)

#define ROUNDS 3

/* A random permutation of 0..count-1 whose elements can be computed singly. */
struct permutation
{
    uint64_t count;
    uint64_t mask;
    unsigned shift;
    uint64_t offset;
    uint64_t multipliers[ROUNDS];
};

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t
next_random(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline struct permutation
make_permutation(uint64_t count)
{
    unsigned bits = 64 - __builtin_clzll(count - 1);
    uint64_t state = options.seed;
    struct permutation p = {
        .count = count,
        .mask = (UINT64_C(1) << bits) - 1,
        .shift = (bits + 1) / 2,
        .offset = next_random(&state),
    };
    for (int round = 0; round < ROUNDS; round++)
        p.multipliers[round] = next_random(&state) | 1;
    return p;
}

/* An odd multiplier and an xor-shift are both bijections modulo a power of
 * two. Repeating them until the value is in range gives one of 0..count-1. */
static inline uint64_t
permute(const struct permutation *p, uint64_t x)
{
    do {
        x = (x * p->multipliers[0] + p->offset) & p->mask;
        x = ((x ^ x >> p->shift) * p->multipliers[1]) & p->mask;
        x = ((x ^ x >> p->shift) * p->multipliers[2]) & p->mask;
        x ^= x >> p->shift;
    } while (x >= p->count);
    return x;
}

/* The run takes steps 0..used-1, and the warm-up takes warm..count-1, the end
 * of the pass before. Preparing the run's steps first keeps them from being
 * cached merely because they were just written. */
struct plan
{
    uint64_t used; /* cut short where the warm-up's steps take over */
    uint64_t warm;
};

static struct plan
make_plan(uint64_t count)
{
    uint64_t warm = count > WARM_STEPS ? count - WARM_STEPS : 0;
    uint64_t used = total_ops() + 1;
    return (struct plan){used < warm ? used : warm, warm};
}

static inline void **
node_at(char *nodes, size_t node_bytes, const struct permutation *p,
        uint64_t step)
{
    return (void **)(nodes + permute(p, step) * node_bytes);
}

/* Links the nodes of steps first..last, and returns the last. */
static void **
link_nodes(char *nodes, size_t node_bytes, struct permutation p,
           uint64_t first, uint64_t last)
{
    void **node = node_at(nodes, node_bytes, &p, first);
    for (uint64_t step = first + 1; step <= last; step++) {
        void **next = node_at(nodes, node_bytes, &p, step);
        *node = (void *)next;
        node = next;
    }
    return node;
}

struct chain
make_chain(size_t bytes, size_t node_bytes)
{
    uint64_t count = bytes / node_bytes;
    struct permutation p = make_permutation(count);
    struct plan plan = make_plan(count);
    char *nodes = map_checked(bytes);

    link_nodes(nodes, node_bytes, p, 0, plan.used);
    void **last = link_nodes(nodes, node_bytes, p, plan.warm, count - 1);
    *last = (void *)node_at(nodes, node_bytes, &p, 0);

    void **node = node_at(nodes, node_bytes, &p, plan.warm);
#pragma GCC unroll 8
    for (uint64_t step = plan.warm; step < count; step++)
        node = (void **)*node;
    return (struct chain){
        .start = node,
        .finish = node_at(nodes, node_bytes, &p, total_ops() % count),
    };
}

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
        take_steps(walk.words, walk.order, walk.step, walk.step + steps,
                   walk.pass);
        ops -= steps;
        walk.step += steps;
        if (walk.step == walk.count) {
            walk.step = 0;
            walk.pass++;
        }
    }
}

struct walk
measure_walk(size_t bytes, walk_function *steps)
{
    uint64_t count = bytes / sizeof(uint64_t);
    struct permutation p = make_permutation(count);
    struct plan plan = make_plan(count);

    uint64_t *order = map_untagged((count + 1) * sizeof *order);
    list_order(order, p, 0, plan.used);
    list_order(order, p, plan.warm, count);
    order[count] = order[0];

    uint64_t *words = map_checked(bytes);
#pragma GCC unroll 8
    for (uint64_t step = plan.warm; step < count; step++)
        words[order[step]] = 0;

    walk = (struct walk){.words = words, .order = order, .count = count};
    take_steps = steps;
    measure(advance_walk);
    return walk;
}
