#define _GNU_SOURCE

#include "roots.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arch/address.h"

#define MOST_STACK_BYTES ((size_t)8 << 20)
#define MAX_FIRST_LOCALS 64

extern char *__libc_stack_end;

static struct stack *stacks;

/* Other threads have their thread-local variables in their stacks. */
static struct
{
    const char *start;
    size_t bytes;
} first_locals[MAX_FIRST_LOCALS];
static size_t first_local_count;

static void
visit_words(root_function *visit, const char *start, size_t bytes)
{
    size_t skipped = -(uintptr_t)start % sizeof(void *);
    if (bytes > skipped)
        visit(start + skipped, bytes - skipped);
}

static int
note_locals(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_TLS || !object->dlpi_tls_data ||
            first_local_count == MAX_FIRST_LOCALS)
            continue;
        first_locals[first_local_count].start = object->dlpi_tls_data;
        first_locals[first_local_count++].bytes = object->dlpi_phdr[i].p_memsz;
    }
    return 0;
}

__attribute__((constructor)) static void
find_first_locals(void)
{
    dl_iterate_phdr(note_locals, NULL);
}

static int
visit_data(struct dl_phdr_info *object, size_t size, void *visit)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            visit_words((root_function *)visit,
                        (char *)(object->dlpi_addr + segment->p_vaddr),
                        segment->p_memsz);
    }
    return 0;
}

/* As far down as the first thread's stack may go. The program's name is at its
 * very top. */
static const char *
first_stack_limit(void)
{
    struct rlimit limit = {MOST_STACK_BYTES, 0};
    getrlimit(RLIMIT_STACK, &limit);
    size_t bytes =
        limit.rlim_cur < MOST_STACK_BYTES ? limit.rlim_cur : MOST_STACK_BYTES;
    bytes &= -(size_t)getpagesize(); /* A stack grows by whole pages. */
    return (char *)getauxval(AT_EXECFN) - bytes + (size_t)4 * PAGE_BYTES;
}

static bool
holds(const struct stack *stack, const char *address)
{
    return (uintptr_t)address - (uintptr_t)stack->start < stack->bytes;
}

/* Only the caller's stack has a known depth, so the others are read whole. */
__attribute__((noinline)) static void
visit_stacks(root_function *visit)
{
    const char *here = __builtin_frame_address(0);
    for (const struct stack *stack = stacks; stack; stack = stack->next) {
        const char *from = holds(stack, here) ? here : stack->start;
        visit_words(visit, from, stack->start + stack->bytes - from);
    }
    const char *limit = first_stack_limit();
    const char *from = limit < here && here < __libc_stack_end ? here : limit;
    visit_words(visit, from, __libc_stack_end - from);
}

void
visit_roots(root_function *visit)
{
    __builtin_unwind_init(); /* Saves the callers' registers in this frame. */
    visit_stacks(visit);
    dl_iterate_phdr(visit_data, (void *)visit);
    for (size_t i = 0; i < first_local_count; i++)
        visit_words(visit, first_locals[i].start, first_locals[i].bytes);
}

void
add_stack(struct stack *stack)
{
    stack->next = stacks;
    stacks = stack;
}

void
remove_stack(const struct stack *stack)
{
    struct stack **link = &stacks;
    while (*link && *link != stack)
        link = &(*link)->next;
    if (*link)
        *link = stack->next;
}

void
keep_only_this_stack(void)
{
    while (stacks && !holds(stacks, __builtin_frame_address(0)))
        stacks = stacks->next;
    if (stacks)
        stacks->next = NULL;
}
