/*
 * Things that a sampled run must get right between its windows: skimmed CASE
 *
 * The program's one region ends at once, so each case runs with no window near
 * it. Only the case "sleep" is measured.
 */

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

enum
{
    PAGE = 4096,
    TAG_SHIFT = 56,
};

static sigjmp_buf resumed;

static void
pass_time(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

static char *
with_tag(char *pointer, uint64_t tag)
{
    return (char *)((uintptr_t)pointer | tag << TAG_SHIFT);
}

static unsigned
memory_tag(char *pointer)
{
    __asm__ volatile(".arch armv8.5-a+memtag\n\tldg %0, [%0]" : "+r"(pointer));
    return (uintptr_t)pointer >> TAG_SHIFT;
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    printf("caught %d\n", info->si_code);
    siglongjmp(resumed, 1);
}

static void
handle_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
}

/* malloc tags blocks of these sizes with every kind of tag store. */
static void
tags(void)
{
    uint64_t sum = 0;
    for (size_t size = 1; size < 2000; size++) {
        char *volatile block = size % 2 ? malloc(size) : calloc(size, 1);
        for (size_t at = 0; at < size + 32; at += 16)
            sum = sum * 31 + memory_tag(block + at);
        sum += (uintptr_t)block >> TAG_SHIFT;
        if (size % 3 == 0)
            free(block);
    }
    printf("%lx\n", sum);
}

static void
mismatch(void)
{
    *(volatile char *)with_tag(map(PAGE, true), 3) = 1;
}

static void
expected(void)
{
    handle_faults();
    if (!sigsetjmp(resumed, 1))
        mismatch();
}

/* A tag store that faults must leave the tag as it was. */
static void
handled(void)
{
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_MTE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle_faults();
    if (!sigsetjmp(resumed, 1)) {
        pass_time();
        __asm__ volatile(".arch armv8.5-a+memtag\n\tstg %0, [%0]"
                         :
                         : "r"(with_tag(page, 5))
                         : "memory");
    }
    printf("tag %u\n", memory_tag(page));
}

__attribute__((noinline)) static void
crash(volatile char *volatile nowhere)
{
    *nowhere = 1;
}

static void
sleep_in_region(void)
{
    BEGIN_REGION();
    usleep(250000);
    pass_time();
    usleep(250000);
    END_REGION();
}

int
main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    check_tags();
    BEGIN_REGION();
    END_REGION();
    pass_time();
    if (!strcmp(what, "tags"))
        tags();
    else if (!strcmp(what, "mismatch"))
        mismatch();
    else if (!strcmp(what, "expected"))
        expected();
    else if (!strcmp(what, "handled"))
        handled();
    else if (!strcmp(what, "crash"))
        crash(NULL);
    else if (!strcmp(what, "sleep"))
        sleep_in_region();
    else if (!strcmp(what, "read"))
        return getc(fopen(argv[2], "r")) == EOF;
    else if (!strcmp(what, "update"))
        return putc('x', fopen(argv[2], "a+")) == EOF;
    else
        return 2;
    return 0;
}
