/*
 * Control-flow integrity from tags, after Noh et al., "ARM MTE Performance in
 * Practice", appendix D. Every scheme takes it that an attacker's pointers
 * cannot have the reserved tag.
 */

#include <sys/mman.h>

#include "tag-cfi/programs.h"

WORKLOAD(.summary = "Calls and returns, guarded by tags or by software",
         .optimisation = 2, .ops = 50000000, .simulated_ops = 12800,
         .flags = "-ffixed-x18 -fno-optimize-sibling-calls -fno-builtin "
                  "-fno-omit-frame-pointer -mbranch-protection=none");

CHOICE(scheme, "return-lock",
       "unprotected|shadow-stack|tagged-shadow-stack|return-lock|"
       "checked-tables|tagged-tables|ldg-tables",
       "three guard returns, and three guard virtual and indirect calls");
CHOICE(kernel, "evaluate", "search|evaluate|sort",
       "direct calls, virtual ones, or calls through a pointer");
CHOICE(bug, "none",
       "none|return-address|return-address-and-shadow|virtual-table|"
       "function-pointer",
       "corrupt this, and measure nothing");

#define STACK_BYTES ((size_t)256 * 1024)
#define EXPRESSIONS 16

enum
{
    SHADOW = 1,
    STACK = 2,
    TABLES = 4,
    OBJECTS = 8,
};

/* In the order of the choices. */
static const struct scheme
{
    const struct build *build, *without_tags;
    unsigned taggable;
} schemes[] = {
    {&plain_build, &plain_build, 0},
    {&shadow_build, &shadow_build, 0},
    {&shadow_build, &shadow_build, SHADOW},
    {&locking_build, &plain_build, STACK},
    {&range_build, &range_build, 0},
    /* A table that is forged on a page with no tags would pass. */
    {&tag_build, &plain_build, TABLES | OBJECTS | STACK},
    {&ldg_build, &plain_build, TABLES},
};

struct objects
{
    struct entry forged;
    uint32_t keys[UNIT_OPS];
    struct node nodes[EXPRESSIONS * 2 * UNIT_OPS];
};

struct entry *entries;

static const struct build *build;
static char *stack, *shadow;
static struct objects *objects;
static const struct node *expressions[EXPRESSIONS];
static uint64_t random_state, units_done, sum;

/* function(argument), on another stack and with x18 set. */
void call_on_stack(uint64_t argument, kernel_function *function, void *top,
                   void *x18);
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "call_on_stack:\n"
        "    stp x29, x30, [sp, #-16]!\n"
        "    mov x29, sp\n"
        "    mov sp, x2\n"
        "    mov x18, x3\n"
        "    blr x1\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], #16\n"
        "    ret\n"
        ".popsection\n");

static void *
map_reserved(bool tagged)
{
    void *page = map_memory(PAGE_BYTES, tagged);
    return tagged ? set_tags(with_tag(page, RESERVED_TAG), PAGE_BYTES) : page;
}

static const struct node *
grow(struct node **next, unsigned leaves)
{
    struct node *node = (*next)++;
    *node = (struct node){&entries[CONSTANT], NULL, NULL,
                          next_random(&random_state)};
    if (leaves > 1) {
        unsigned left = 1 + random_below(&random_state, leaves - 1);
        node->table = &entries[SUM + random_below(&random_state, 3)];
        node->left = grow(next, left);
        node->right = grow(next, leaves - left);
    }
    return node;
}

static void
set_up(const struct build *its_build, unsigned taggable)
{
    build = its_build;
    stack = map_memory(STACK_BYTES, taggable & STACK);
    shadow = map_reserved(taggable & SHADOW);
    objects = map_memory(sizeof *objects, taggable & OBJECTS);
    entries = map_reserved(taggable & TABLES);
    for (int i = 0; i < ENTRY_COUNT; i++)
        entries[i] = (struct entry){build->functions[i],
                                    i < ASCENDING ? EVALUATES : COMPARES};
    entries = with_tag(entries, 0);
    mprotect(entries, PAGE_BYTES, PROT_READ);

    random_state = first_random();
    struct node *next = objects->nodes;
    for (int i = 0; i < EXPRESSIONS; i++)
        expressions[i] = grow(&next, UNIT_OPS);
    units_done = sum = 0;
}

static uint64_t
sort_keys(void)
{
    for (int i = 0; i < UNIT_OPS; i++)
        objects->keys[i] = next_random(&random_state);
    size_t order = ASCENDING + units_done % 2;
    build->sort(objects->keys, UNIT_OPS,
                build->handles_are_entries ? (handle)&entries[order]
                                           : (handle)build->functions[order]);
    return objects->keys[UNIT_OPS / 3];
}

static void
perform(uint64_t units)
{
    for (; units > 0; units--, units_done++) {
        struct value value = {0};
        if (kernel.value == 0)
            value.number =
                build->search(next_random(&random_state), SEARCH_DEPTH);
        else if (kernel.value == 1)
            build->evaluate(expressions[units_done % EXPRESSIONS], &value);
        else
            value.number = sort_keys();
        sum += value.number + value.depth;
    }
}

static void
run(uint64_t ops)
{
    call_on_stack(whole_units(ops, UNIT_OPS), perform, stack + STACK_BYTES,
                  shadow);
}

static void
hijacked(void)
{
    bug_survived(true);
}

static void
overwrite_return(frame_record frame)
{
    frame[1] = (uintptr_t)hijacked;
    if (chosen(&bug, "return-address-and-shadow"))
        *(volatile uintptr_t *)with_tag(shadow, 0) = (uintptr_t)hijacked;
}

static void
commit_bug(uint64_t unused)
{
    (void)unused;
    bool is_virtual = chosen(&bug, "virtual-table");
    objects->forged =
        (struct entry){hijacked, is_virtual ? EVALUATES : COMPARES};
    if (is_virtual) {
        objects->nodes[0].table = &objects->forged;
        build->evaluate(&objects->nodes[0], &(struct value){0});
    } else if (chosen(&bug, "function-pointer")) {
        build->sort(objects->keys, 2,
                    build->handles_are_entries ? (handle)&objects->forged
                                               : (handle)hijacked);
    } else {
        build->expose_frame(overwrite_return);
    }
    bug_survived(false);
}

void
run_workload(void)
{
    const struct scheme *wanted = &schemes[scheme.value];
    if (tags_are_on())
        set_up(wanted->build, wanted->taggable);
    else
        set_up(wanted->without_tags, 0);
    if (bug.value)
        call_on_stack(0, commit_bug, stack + STACK_BYTES, shadow);
    measure_scheme(run);

    uint64_t units = units_done, guarded_sum = sum;
    set_up(&plain_build, 0);
    perform(units);
    expect("the sum of the results", guarded_sum, sum);
}
