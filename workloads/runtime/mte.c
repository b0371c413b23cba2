/* The tag check mode, tagged memory, and the proof that it is checked. */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

#define TAG_SHIFT 56
#define BUFFER_TAG UINT64_C(1)
#define WRONG_TAG UINT64_C(2)
#define NONZERO_TAGS 0xfffeUL
#define DCZID_PROHIBITED 0x10
#define DCZID_LOG2_WORDS 0xf
#define MAX_BUFFERS 16

static struct
{
    char *start;
    size_t bytes;
} buffers[MAX_BUFFERS];
static size_t buffer_count;

static sigjmp_buf after_fault;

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
        if (options.mode == MTE_OFF)
            return;
        fail(STATUS_USAGE, "this CPU or kernel has no MTE (it is missing "
                           "from HWCAP2), so only mte=off can run");
    }
    if (options.mode == MTE_ASYMM)
        require_asymm_preferred();
    unsigned long control = PR_TAGGED_ADDR_ENABLE | mode_bits[options.mode] |
                            NONZERO_TAGS << PR_MTE_TAG_SHIFT;
    if (prctl(PR_SET_TAGGED_ADDR_CTRL, control, 0UL, 0UL, 0UL) != 0)
        fail(STATUS_USAGE, "the kernel refused mte=%s: %s", options.mode_name,
             strerror(errno));
}

static char *
with_tag(const char *pointer, uint64_t tag)
{
    uintptr_t address = (uintptr_t)pointer & ((UINT64_C(1) << TAG_SHIFT) - 1);
    return (char *)(address | tag << TAG_SHIFT);
}

static char *
map(size_t bytes, int extra_protection)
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
    return map(bytes, 0);
}

void *
map_checked(size_t bytes)
{
    if (buffer_count == MAX_BUFFERS)
        fail(STATUS_WRONG, "more than %d checked buffers", MAX_BUFFERS);
    char *start = map(bytes, options.mode == MTE_OFF ? 0 : PROT_MTE);
    if (options.mode != MTE_OFF) {
        start = with_tag(start, BUFFER_TAG);
        tag_pages(start, bytes);
        buffers[buffer_count].start = start;
        buffers[buffer_count++].bytes = bytes;
    }
#pragma GCC unroll 8
    for (volatile char *at = start; at < start + bytes; at += LINE_BYTES)
        *at = 0;
    return start;
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    siglongjmp(after_fault, info->si_code);
}

static bool
mismatch_faults(const char *address)
{
    switch (sigsetjmp(after_fault, 1)) {
    case 0:
        *(volatile char *)with_tag(address, WRONG_TAG) = 0;
        /* An asynchronous fault is reported on the next kernel entry. */
        syscall(SYS_getpid);
        return false;
    case SEGV_MTESERR:
    case SEGV_MTEAERR:
        return true;
    default:
        return false;
    }
}

void
prove_memory_is_checked(void)
{
    if (options.mode == MTE_OFF)
        return;
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    struct sigaction previous;
    sigaction(SIGSEGV, &action, &previous);
    for (size_t i = 0; i < buffer_count; i++) {
        if (!mismatch_faults(buffers[i].start) ||
            !mismatch_faults(buffers[i].start + buffers[i].bytes - 1))
            fail(STATUS_WRONG,
                 "a store with the wrong tag raised no tag check fault, so "
                 "mte=%s is not checking this memory",
                 options.mode_name);
    }
    sigaction(SIGSEGV, &previous, NULL);
}
