/*
 * One region for each kind of memory transaction: LINES lines that are in no
 * cache are accessed and then flushed. It prints the regions' names.
 */

#include <stdio.h>

#include "guest.h"

enum
{
    LINES = 256,
    STRIDE = 192,
};

#define OPERATION(name, text)                                                 \
    static void name(char *line)                                              \
    {                                                                         \
        __asm__ volatile("" text : : "r"(line) : "x9", "memory");             \
    }

OPERATION(load, "ldr x9, [%0]")
OPERATION(load_tag, "ldg x9, [%0]")
OPERATION(load_tag_then_data, "ldg x9, [%0]; dsb sy; ldr x9, [%0]")
OPERATION(zero, "dc zva, %0")
OPERATION(tag, "dc gva, %0")
OPERATION(tag_and_zero, "dc gzva, %0")
OPERATION(tag_granule, "stg %0, [%0]")
OPERATION(store, "str xzr, [%0]")
OPERATION(load_then_zero, "ldr x9, [%0]; dsb sy; dc zva, %0")
OPERATION(zero_then_tag, "dc zva, %0; dsb sy; dc gva, %0")

static void
pass(char *buffer, void (*operation)(char *))
{
    for (int i = 0; i < LINES; i++) {
        operation(buffer + i * STRIDE);
        /* Also keeps a wrong path from running on to other lines. */
        __asm__ volatile("dsb sy" ::: "memory");
        __asm__ volatile("dc civac, %0" : : "r"(buffer + i * STRIDE));
    }
    /* Nothing waits for a write-back to reach DRAM, so allow it time. */
    for (volatile int wait = 0; wait < 500; wait++)
        ;
}

static __attribute__((noinline)) void
region(const char *name, bool tagged, void (*operation)(char *))
{
    char *buffer = map(LINES * STRIDE, tagged);
    puts(name);
    pass(buffer, operation);
    BEGIN_REGION();
    pass(buffer, operation);
    END_REGION();
}

int
main(void)
{
    check_tags();
    /* This one takes the misses on code that only a wrong path fetches. */
    region("rehearsal", true, load);
    region("read-both", true, load);
    region("write-both", true, tag_and_zero);
    region("read-tag", true, load_tag);
    region("write-tag", true, tag);
    region("read-data", false, load);
    region("write-data", false, zero);
    region("read-tag-then-data", true, load_tag_then_data);
    region("read-and-write-tag", true, tag_granule);
    region("store", false, store);
    region("tagged-store", true, store);
    region("read-then-write-data", false, load_then_zero);
    region("write-data-then-tag", true, zero_then_tag);
    return 0;
}
