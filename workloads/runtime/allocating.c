/* Each program keeps a table of items, and replaces them in a random order. */

#include "allocating.h"

#include <string.h>

#include "defence.h"

/* How often each item is replaced beforehand: enough to run through a block's
 * tags, so that a policy which counts them is in its steady state. */
#define WARM_TURNS 24

#define TREE_DEPTH 6
#define TREE_NODES ((1 << TREE_DEPTH) - 1)
#define MEAN_STRING_BYTES 96
#define BUFFER_BYTES ((size_t)512 * 1024)
#define BUFFER_USED_BYTES (BUFFER_BYTES / 8)

struct program
{
    size_t item_bytes;
    unsigned ops; /* in replacing one item */
    unsigned warm_turns;
    void *(*make)(void);
    void (*check_and_free)(void *item);
};

static const struct heap_policy *heap;
static const struct program *program;
static void **items;
static size_t item_count;
static uint64_t random_state;

static void *
allocate(size_t bytes)
{
    void *block = heap->allocate(bytes);
    if (!block)
        refuse("there is not enough memory for this size");
    return block;
}

struct node
{
    struct node *left, *right;
    uint64_t depth;
};

static struct node *
grow(unsigned depth)
{
    struct node *node = allocate(sizeof *node);
    node->depth = depth;
    node->left = depth > 1 ? grow(depth - 1) : NULL;
    node->right = depth > 1 ? grow(depth - 1) : NULL;
    return node;
}

static uint64_t
fell(struct node *node)
{
    uint64_t leaves =
        node->left ? fell(node->left) + fell(node->right) : node->depth;
    heap->release(node);
    return leaves;
}

static void *
make_tree(void)
{
    return grow(TREE_DEPTH);
}

static void
free_tree(void *tree)
{
    expect("a tree's leaves", fell(tree), 1 << (TREE_DEPTH - 1));
}

struct string
{
    uint32_t length;
    uint8_t bytes[];
};

/* Mostly short, and now and then some hundreds of bytes. */
static void *
make_string(void)
{
    uint32_t most = 32 << random_below(&random_state, 5);
    uint32_t length = 1 + random_below(&random_state, most);
    struct string *string = allocate(sizeof *string + length);
    string->length = length;
    memset(string->bytes, (uint8_t)length | 1, length);
    return string;
}

static void
free_string(void *item)
{
    struct string *string = item;
    expect("a string's last byte", string->bytes[string->length - 1],
           (uint8_t)string->length | 1);
    heap->release(string);
}

static void *
make_buffer(void)
{
    return memset(allocate(BUFFER_BYTES), 1, BUFFER_USED_BYTES);
}

static void
free_buffer(void *item)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < BUFFER_USED_BYTES; at += LINE_BYTES)
        sum += ((uint8_t *)item)[at];
    expect("a buffer's sum", sum, BUFFER_USED_BYTES / LINE_BYTES);
    heap->release(item);
}

static const struct program trees = {TREE_NODES * (size_t)32, TREE_NODES,
                                     WARM_TURNS, make_tree, free_tree};
static const struct program strings = {MEAN_STRING_BYTES, 1, WARM_TURNS,
                                       make_string, free_string};
/* An operation is 256 bytes, so that one takes about as long as the others'.
 */
static const struct program buffers = {BUFFER_BYTES, BUFFER_BYTES / 256, 2,
                                       make_buffer, free_buffer};

static void
replace(uint64_t count)
{
    while (count-- > 0) {
        void **item = &items[random_below(&random_state, item_count)];
        program->check_and_free(*item);
        *item = program->make();
    }
}

static void
kernel(uint64_t ops)
{
    replace(whole_units(ops, program->ops));
}

void
measure_allocating(const struct heap_policy *its_heap,
                   const struct parameter *name, size_t live_bytes)
{
    heap = its_heap;
    program = chosen(name, "trees")     ? &trees
              : chosen(name, "strings") ? &strings
                                        : &buffers;
    random_state = first_random();
    item_count = (live_bytes - 1) / program->item_bytes + 1;
    items = (void **)allocate(item_count * sizeof *items);
    for (size_t i = 0; i < item_count; i++)
        items[i] = program->make();
    replace(program->warm_turns * item_count);
    measure_scheme(kernel);
    for (size_t i = 0; i < item_count; i++)
        program->check_and_free(items[i]);
}
