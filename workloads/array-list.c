/*
 * The list of arrays of Noh et al., "ARM MTE Performance in Practice", Figure
 * 5, which was built at -O0. Nothing is shuffled: each node goes on the front,
 * so the list runs down through the heap while each array is read upwards.
 */

#include <stdlib.h>

#include "runtime/workload.h"

WORKLOAD(.summary = "Strided reads of arrays on a linked list, from malloc",
         .optimisation = 0, .ops = 50000000, .simulated_ops = 60000,
         .tags_heap = 1);

SIZE(size, "1KiB", "16..64KiB", "bytes in each array");
NUMBER(length, "65536", "1..4194304", "nodes after the first");
NUMBER(stride, "64", "1..65536", "bytes between reads, after bytes 0 and 1");

#define WARM_TRAVERSALS 3

struct node
{
    uint8_t *array;
    struct node *next;
};

/* The list in order, and then NULL. The traversal itself does not use it. */
static struct node **nodes;
static uint64_t count, position, strides;
static uint8_t last_read;

static void
traverse(struct node *node, struct node *end, int bytes, int step)
{
    uint8_t byte = last_read;
    for (; node != end; node = node->next) {
        byte = node->array[0];
        __asm__ volatile("" : : "r"(byte));
        for (int at = 1; at < bytes; at += step) {
            byte = node->array[at];
            __asm__ volatile("" : : "r"(byte));
        }
    }
    last_read = byte;
}

static void
kernel(uint64_t reads)
{
    for (uint64_t left = whole_units(reads, 1 + strides); left > 0;) {
        uint64_t visits = left < count - position ? left : count - position;
        traverse(nodes[position], nodes[position + visits], (int)size.value,
                 (int)stride.value);
        left -= visits;
        position = (position + visits) % count;
    }
}

static uint8_t
mark_of(uint64_t index)
{
    return index % 255 + 1;
}

static void
build_list(void)
{
    nodes = (struct node **)map_untagged((count + 1) * sizeof *nodes);
    for (uint64_t index = count; index-- > 0;) {
        struct node *node = malloc(sizeof *node);
        uint8_t *array = malloc(size.value);
        if (!node || !array)
            refuse("there is not enough memory for this list");
        for (size_t at = PAGE_BYTES; at < size.value; at += PAGE_BYTES)
            array[at] = 0;
        array[1 + (strides - 1) * stride.value] = mark_of(index);
        *node = (struct node){array, nodes[index + 1]};
        nodes[index] = node;
    }
}

/* The traversals before, or the end of the last if that passes the caches. */
static void
warm_up(void)
{
    uint64_t lines = size.value / LINE_BYTES + 1;
    uint64_t visits = WARM_LINES / (strides < lines ? strides : lines);
    visits =
        visits < WARM_TRAVERSALS * count ? visits : WARM_TRAVERSALS * count;
    for (struct node *node = nodes[(count - visits % count) % count];
         visits-- > 0; node = node->next ? node->next : nodes[0]) {
        touch_lines(node->array, size.value, stride.value);
        touch_lines(node->array + 1 + (strides - 1) * stride.value, 1, 1);
    }
    last_read = mark_of(count - 1);
}

void
run_workload(void)
{
    count = length.value + 1;
    strides = (size.value - 2) / stride.value + 1;
    build_list();
    warm_up();
    measure(kernel);

    expect("the last byte", last_read,
           mark_of((position + count - 1) % count));
    for (uint64_t part = 0; part <= 4; part++)
        note_checked(nodes[length.value * part / 4]->array, size.value);
}
