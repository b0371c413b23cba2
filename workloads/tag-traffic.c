/*
 * A short tour of what MTE asks of memory. Each operation visits a line that
 * is in no cache, as an allocator reusing a cold block would: it gives the
 * line its tag again, updates a word in it, and later sends it back to DRAM.
 */

#include "runtime/workload.h"

WORKLOAD(.summary = "Retag, update and flush cold lines: shows tag traffic",
         .optimisation = 2, .ops = 4194304, .simulated_ops = 4096);

SIZE(size, "16MiB", "64KiB..4GiB", "bytes visited, one line in each 2 KiB");

enum
{
    STRIDE = 2048, /* what one line of sequestered tags covers */
    BATCH = 16,    /* lines flushed together */
};

static char *buffer;
static uint64_t lines, visited;

static uint64_t *
line(uint64_t visit)
{
    /* Any prime above `lines` makes the order a permutation. */
    uint64_t index = visit % lines * 2654435761U % lines;
    return (uint64_t *)(buffer + index * STRIDE);
}

static void
flush(uint64_t first, uint64_t end)
{
    for (uint64_t visit = first; visit < end; visit++)
        __asm__ volatile("dc civac, %0" : : "r"(line(visit)) : "memory");
}

static void
visit_lines(uint64_t ops)
{
    bool tagged = (uintptr_t)buffer >> 56 != 0;
    for (uint64_t end = visited + ops; visited < end;) {
        uint64_t *word = line(visited++);
        ++*word;
        if (tagged)
            __asm__ volatile("stg %0, [%0]" : : "r"(word) : "memory");
        if (visited % BATCH == 0)
            flush(visited - BATCH, visited);
    }
}

void
run_workload(void)
{
    buffer = map_checked(size.value);
    lines = size.value / STRIDE;
    flush(0, lines);
    measure(visit_lines);

    uint64_t sum = 0;
    for (uint64_t visit = 0; visit < lines; visit++)
        sum += *line(visit);
    expect("the sum of the words", sum, total_ops());
}
