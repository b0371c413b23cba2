/* Where a program keeps pointers, outside its heap. */

#ifndef WORKLOADS_HEAP_ROOTS_H
#define WORKLOADS_HEAP_ROOTS_H

#include <stddef.h>

typedef void root_function(const void *start, size_t bytes);

/* Every object's writable data, each thread's stack and thread-local
 * variables, and the caller's registers. */
void visit_roots(root_function *visit);

/* The stack of a thread other than the first. The caller keeps it. */
struct stack
{
    char *start;
    size_t bytes;
    struct stack *next;
};

void add_stack(struct stack *stack);
void remove_stack(const struct stack *stack);

/* In a child, where only the caller's thread goes on. */
void keep_only_this_stack(void);

#endif
