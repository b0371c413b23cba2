/* The proof, after a run, that its memory was tagged and checked. */

#define _GNU_SOURCE

#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

#define MAX_BUFFERS 16

static struct buffer
{
    char *start;
    size_t bytes;
} buffers[MAX_BUFFERS];
static size_t buffer_count;

static sigjmp_buf after_fault;

void
note_checked(void *block, size_t bytes)
{
    if (buffer_count == MAX_BUFFERS)
        fail(STATUS_WRONG, "more than %d checked buffers", MAX_BUFFERS);
    buffers[buffer_count++] = (struct buffer){block, bytes};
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
        *(volatile char *)with_tag(address, memory_tag(address) ^ 3) = 0;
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

static void
prove(struct buffer buffer)
{
    /* A page that was mapped without tags reads as tag 0. */
    for (size_t at = 0; at < buffer.bytes; at += PAGE_BYTES) {
        if (memory_tag(buffer.start + at) == 0)
            fail(STATUS_WRONG,
                 "byte %zu of a buffer has no tag, so mte=%s is not checking "
                 "this memory",
                 at, options.mode_name);
    }
    if (!mismatch_faults(buffer.start) ||
        !mismatch_faults(buffer.start + buffer.bytes - 1))
        fail(STATUS_WRONG,
             "a store with the wrong tag raised no tag check fault, so "
             "mte=%s is not checking this memory",
             options.mode_name);
}

void
prove_memory_is_checked(void)
{
    if (buffer_count == 0)
        fail(STATUS_WRONG, "no memory was put up for checking");
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    struct sigaction previous;
    sigaction(SIGSEGV, &action, &previous);
    for (size_t i = 0; i < buffer_count; i++) {
        if (options.mode != MTE_OFF)
            prove(buffers[i]);
        else if (tag_of(buffers[i].start) != 0 && !workload.uses_tags)
            fail(STATUS_WRONG, "the heap is tagged, which is no baseline: "
                               "unset GLIBC_TUNABLES");
    }
    sigaction(SIGSEGV, &previous, NULL);
}
