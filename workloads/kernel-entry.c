/*
 * The least that a program pays to enter the kernel, for each reason to which
 * syscall emulation gives a time. scripts/kernel_times.py runs this under a
 * booted kernel, for the machines' kernel.* keys.
 */

#define _GNU_SOURCE

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/defence.h"

WORKLOAD(.summary = "system calls, page faults or signals", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 1024);

CHOICE(
    cause, "call", "call|mapping|page-fault|signal",
    "getppid, mprotect of a page, a first touch, or a fault that is handled");

/* After so many page faults, the pages are given back. */
#define FAULTED_PAGES 256

static size_t page_bytes;
static volatile char *pages;
static volatile uint64_t entries;

static void
call(uint64_t ops)
{
    while (ops-- > 0)
        entries += syscall(SYS_getppid) >= 0;
}

static void
change_mapping(uint64_t ops)
{
    while (ops-- > 0) {
        int allowed = entries % 2 ? PROT_READ | PROT_WRITE : PROT_READ;
        entries += mprotect((void *)pages, page_bytes, allowed) == 0;
    }
}

static void
touch_new_page(uint64_t ops)
{
    while (ops-- > 0) {
        if (entries % FAULTED_PAGES == 0)
            madvise((void *)pages, FAULTED_PAGES * page_bytes, MADV_DONTNEED);
        pages[entries++ % FAULTED_PAGES * page_bytes] = 1;
    }
}

static void
skip_store(int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.pc += sizeof(uint32_t);
    entries++;
}

static void
take_signal(uint64_t ops)
{
    while (ops-- > 0)
        *pages = 1;
}

void
run_workload(void)
{
    static kernel_function *const kernels[] = {call, change_mapping,
                                               touch_new_page, take_signal};
    page_bytes = getpagesize();
    map_checked(GRANULE_BYTES); /* for the runtime's proof of the mode */
    pages = map_memory(FAULTED_PAGES * page_bytes, tags_are_on());
    *pages = 1;
    if (chosen(&cause, "signal")) {
        struct sigaction action = {.sa_sigaction = skip_store,
                                   .sa_flags = SA_SIGINFO};
        sigaction(SIGSEGV, &action, NULL);
        mprotect((void *)pages, FAULTED_PAGES * page_bytes, PROT_NONE);
    }
    measure(kernels[cause.value]);
    signal(SIGSEGV, SIG_DFL);
    expect("the entries", entries, total_ops());
}
