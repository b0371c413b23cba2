/* What the timing tests' guest programs share. */

#ifndef TESTS_GUESTS_GUEST_H
#define TESTS_GUESTS_GUEST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define BEGIN_REGION() __asm__ volatile("hint #0x78" ::: "memory")
#define END_REGION() __asm__ volatile("hint #0x79" ::: "memory")

static inline void
check_tags(void)
{
    unsigned long all_but_zero = 0xfffeUL << PR_MTE_TAG_SHIFT;
    if (prctl(PR_SET_TAGGED_ADDR_CTRL,
              PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC | all_but_zero, 0, 0, 0))
        abort();
}

/* Every tag is 0, so the pointer matches. */
static inline char *
map(size_t bytes, bool tagged)
{
    char *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE | (tagged ? PROT_MTE : 0),
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

#endif
