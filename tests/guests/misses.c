/*
 * Walks over tagged memory that each exercise one mechanism of the memory
 * system. Each is a region of STEPS steps. Arguments name the walks to run.
 */

#include <string.h>

#include "guest.h"

enum
{
    STEPS = 256,
    LINE = 64,
    PAGE = 4096,
    RECORD = 512,
};

static char *memory;
static char *places[STEPS];

/* One line of each page, in no steady stride, spread over the L1's sets. */
static char *
in_own_page(long step)
{
    long page = step * (step + 1) / 2 % STEPS;
    return memory + page * PAGE + page % (PAGE / LINE) * LINE;
}

static char *
in_record(long step)
{
    return memory + step * RECORD;
}

static char *
in_tagged_record(long step)
{
    char *record =
        (char *)((uintptr_t)in_record(step) | (step % 15 + 1) << 56);
    __asm__ volatile("stg %0, [%0]" ::"r"(record) : "memory");
    return record;
}

static void
chase(void)
{
    char *at = places[0];
    for (long step = 0; step < STEPS; step++)
        __asm__ volatile("ldr %0, [%0]" : "+r"(at)::"memory");
}

static void
store(void)
{
    for (long step = 0; step < STEPS; step++)
        *(char *volatile *)places[step] = NULL;
}

static void
store_and_load(void)
{
    for (long step = 0; step < STEPS; step++)
        __asm__ volatile("str %0, [%0]; ldr xzr, [%0]" ::"r"(places[step])
                         : "memory");
}

static const struct walk
{
    const char *name;
    char *(*place)(long step);
    void (*run)(void);
    bool flushed;
} walks[] = {
    {"cached_pages", in_own_page, chase, false},
    {"pages", in_own_page, chase, true},
    {"stores", in_own_page, store, true},
    {"forwards", in_own_page, store_and_load, true},
    {"records", in_record, chase, true},
    {"tagged_records", in_tagged_record, chase, true},
};

static void
measure(const struct walk *walk)
{
    memory = map((size_t)STEPS * PAGE, true);
    for (long step = 0; step < STEPS; step++)
        places[step] = walk->place(step);
    for (long step = 0; step < STEPS; step++)
        *(char **)places[step] = places[(step + 1) % STEPS];
    for (long step = 0; walk->flushed && step < STEPS; step++)
        __asm__ volatile("dc civac, %0" ::"r"(places[step]) : "memory");
    BEGIN_REGION();
    walk->run();
    END_REGION();
}

int
main(int argc, char **argv)
{
    check_tags();
    for (int arg = 1; arg < argc; arg++) {
        size_t i = 0;
        while (strcmp(walks[i].name, argv[arg]) != 0) {
            if (++i == sizeof(walks) / sizeof(walks[0]))
                return 1;
        }
        measure(&walks[i]);
    }
    return 0;
}
