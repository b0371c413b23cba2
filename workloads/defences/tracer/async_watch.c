#include "async_watch.h"

#include <signal.h>

#include "runtime/defence.h"
#include "runtime/proposals.h"

#define LOG_ENTRIES 1024

static struct
{
    struct mte_log head;
    struct mte_log_entry entries[LOG_ENTRIES];
} ring;
static uint64_t drained;
static bool has_ring;

static struct
{
    char *start;
    size_t bytes;
    access_function *log;
    unsigned long control; /* PR_SET_TAGGED_ADDR_CTRL's value before */
} listener;

static void
report(const uint32_t *pc, const char *address)
{
    listener.log((struct access){pc, address, pc && is_store(*pc)});
}

static void
on_async_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code == SEGV_MTEAERR)
        report(info->si_addr, NULL);
    else
        signal(number, SIG_DFL);
}

bool
watch_asynchronously(void *buffer, size_t bytes, access_function *log)
{
    listener.start = buffer;
    listener.bytes = bytes;
    listener.log = log;
    listener.control = prctl(PR_GET_TAGGED_ADDR_CTRL, 0UL, 0UL, 0UL, 0UL);
    struct sigaction action = {.sa_sigaction = on_async_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (prctl(PR_SET_TAGGED_ADDR_CTRL,
              (listener.control & ~PR_MTE_TCF_MASK) | PR_MTE_TCF_ASYNC, 0UL,
              0UL, 0UL))
        refuse("the kernel refused asynchronous mode");
    has_ring = machine_has(MTE_HAS_MISMATCH_LOG) &&
               prctl(PR_MTE_SET_LOG, &ring, (long)LOG_ENTRIES, 0UL, 0UL) == 0;
    set_tags(with_tag(buffer, WATCH_TAG), bytes);
    return has_ring;
}

void
drain_mismatch_log(void)
{
    if (!has_ring)
        return;
    /* An access is logged as it commits, and a later load may run earlier. */
    __asm__ volatile("isb" : : : "memory");
    for (; drained < ring.head.logged; drained++) {
        struct mte_log_entry entry = ring.entries[drained % LOG_ENTRIES];
        report((const uint32_t *)entry.pc, (const char *)entry.pointer);
    }
}

void
unwatch_asynchronously(void)
{
    if (has_ring)
        prctl(PR_MTE_SET_LOG, 0UL, 0UL, 0UL, 0UL);
    /* This entry to the kernel also brings any fault that is still pending. */
    prctl(PR_SET_TAGGED_ADDR_CTRL, listener.control, 0UL, 0UL, 0UL);
    set_tags(listener.start, listener.bytes);
    signal(SIGSEGV, SIG_DFL);
}
