/* The tag check mode, and tagged memory. */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "internal.h"
#include "tags.h"

#define BUFFER_TAG UINT64_C(1)
#define NONZERO_TAGS 0xfffeUL
#define DCZID_PROHIBITED 0x10
#define DCZID_LOG2_WORDS 0xf

/* Linux has no bit for asymmetric mode: asking for both sync and async gives
 * whichever mode this CPU prefers. */
static void
require_asymm_preferred(void)
{
    char path[80];
    snprintf(path, sizeof path,
             "/sys/devices/system/cpu/cpu%d/mte_tcf_preferred",
             sched_getcpu());
    char preferred[16] = "";
    int file = open(path, O_RDONLY);
    if (file < 0 || read(file, preferred, sizeof preferred - 1) < 0)
        fail(STATUS_USAGE, "mte=asymm needs %s to say asymm: %s", path,
             strerror(errno));
    close(file);
    preferred[strcspn(preferred, "\n")] = '\0';
    if (strcmp(preferred, "asymm") != 0)
        fail(STATUS_USAGE, "mte=asymm needs %s to say asymm, not %s", path,
             preferred);
}

void
set_mte_mode(void)
{
    static const unsigned long mode_bits[] = {
        [MTE_OFF] = PR_MTE_TCF_NONE,
        [MTE_SYNC] = PR_MTE_TCF_SYNC,
        [MTE_ASYNC] = PR_MTE_TCF_ASYNC,
        [MTE_ASYMM] = PR_MTE_TCF_SYNC | PR_MTE_TCF_ASYNC,
    };
    if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE)) {
        if (options.mode == MTE_OFF && !workload.uses_tags)
            return;
        fail(
            STATUS_USAGE,
            "this CPU or kernel has no MTE (it is missing from HWCAP2), so %s",
            workload.uses_tags ? "this workload cannot run"
                               : "only mte=off can run");
    }
    if (options.mode == MTE_ASYMM)
        require_asymm_preferred();
    unsigned long control = PR_TAGGED_ADDR_ENABLE | mode_bits[options.mode] |
                            NONZERO_TAGS << PR_MTE_TAG_SHIFT;
    if (prctl(PR_SET_TAGGED_ADDR_CTRL, control, 0UL, 0UL, 0UL) != 0)
        fail(STATUS_USAGE, "the kernel refused mte=%s: %s", options.mode_name,
             strerror(errno));
}

char *
map_pages(size_t bytes, int extra_protection)
{
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE | extra_protection,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        fail(STATUS_USAGE, "cannot map %zu bytes: %s", bytes, strerror(errno));
    return start;
}

/* Gives fresh pages the tag of `start`. The last block may pass `bytes`, but
 * not the end of its page. */
static void
tag_pages(char *start, size_t bytes)
{
    uint64_t dczid;
    __asm__("mrs %0, dczid_el0" : "=r"(dczid));
    if (dczid & DCZID_PROHIBITED) {
        for (char *at = start; at < start + bytes; at += GRANULE_BYTES)
            __asm__ volatile("stg %0, [%0]" : : "r"(at) : "memory");
        return;
    }
    size_t block = (size_t)4 << (dczid & DCZID_LOG2_WORDS);
#pragma GCC unroll 8
    for (char *at = start; at < start + bytes; at += block)
        __asm__ volatile("dc gva, %0" : : "r"(at) : "memory");
}

void *
map_untagged(size_t bytes)
{
    return map_pages(bytes, 0);
}

void *
map_checked(size_t bytes)
{
    bool tagged = options.mode != MTE_OFF || workload.uses_tags;
    char *start = map_pages(bytes, tagged ? PROT_MTE : 0);
    if (tagged) {
        start = with_tag(start, BUFFER_TAG);
        tag_pages(start, bytes);
    }
    note_checked(start, bytes);
#pragma GCC unroll 8
    for (volatile char *at = start; at < start + bytes; at += LINE_BYTES)
        *at = 0;
    return start;
}

unsigned
memory_tag(const void *pointer)
{
    return tag_of(with_memory_tag(pointer));
}

void
touch_lines(const void *start, size_t bytes, size_t stride)
{
    size_t step = stride > LINE_BYTES ? stride : LINE_BYTES;
    for (size_t at = 0; at < bytes; at += step)
        (void)((const volatile char *)start)[at];
}
