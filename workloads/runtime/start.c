/*
 * The entry point. glibc decides whether to tag its heap before main(), from
 * the environment alone. So that mte= needs no help from outside, this puts
 * the variable on the initial stack first. No part of the C library works yet.
 */

#include "internal.h"

#define TUNABLE "GLIBC_TUNABLES=glibc.mem.tagging="

/* 5 leaves the mode to the CPU's preference, the only way to asymmetric. */
static struct
{
    const char *word;
    char variable[sizeof TUNABLE + 1];
} modes[] = {
    {"mte=sync", TUNABLE "3"},
    {"mte=off", TUNABLE "0"},
    {"mte=async", TUNABLE "1"},
    {"mte=asymm", TUNABLE "5"},
};

static bool
same(const volatile char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

/* The stack holds argc, argv and the environment, with two free words below.
 * Returns where it starts afterwards. */
__attribute__((used, no_stack_protector)) static volatile uintptr_t *
add_tunable(volatile uintptr_t *stack)
{
    if (!workload.tags_heap)
        return stack;
    uintptr_t argc = stack[0];
    char *variable = modes[0].variable;
    for (uintptr_t i = 2; i <= argc; i++) {
        for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++) {
            if (same((const char *)stack[i], modes[mode].word))
                variable = modes[mode].variable;
        }
    }

    /* Twice, since the stack must stay aligned to two words. */
    volatile uintptr_t *moved = stack - 2;
    for (uintptr_t i = 0; i < argc + 2; i++)
        moved[i] = stack[i];
    moved[argc + 2] = (uintptr_t)variable;
    moved[argc + 3] = (uintptr_t)variable;
    return moved;
}

__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl workload_start\n"
        "workload_start:\n"
        "    bti c\n"
        "    mov x19, x0\n"
        "    mov x0, sp\n"
        "    sub sp, sp, #16\n"
        "    bl add_tunable\n"
        "    mov sp, x0\n"
        "    mov x0, x19\n"
        "    b _start\n"
        ".popsection\n");
