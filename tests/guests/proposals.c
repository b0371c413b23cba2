/*
 * What a program learns of asynchronous mismatches. It makes two, a while
 * apart and with no system call, and prints what it knew at each step.
 */

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../../model/linux/proposals_abi.h"
#include "guest.h"

static volatile sig_atomic_t signals;
static void *volatile first_address;

static struct
{
    struct mte_log head;
    struct mte_log_entry entries[3];
} ring;

static void
on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    if (info->si_code != SEGV_MTEAERR)
        _exit(1);
    if (signals++ == 0)
        first_address = info->si_addr;
}

/* Returns the address of its store. */
static __attribute__((noinline)) void *
mismatch(const char *pointer)
{
    void *pc;
    __asm__ volatile("adr %0, 1f; 1: strb wzr, [%1]"
                     : "=&r"(pc)
                     : "r"(pointer)
                     : "memory");
    for (volatile int wait = 0; wait < 1000; wait++)
        ;
    return pc;
}

static void
log_four(const char *wrong)
{
    printf("refused=%d\n",
           prctl(PR_MTE_SET_LOG, (void *)16, 3UL, 0UL, 0UL) != 0);
    if (prctl(PR_MTE_SET_LOG, &ring, 3UL, 0UL, 0UL) != 0)
        return;
    void *pc = NULL;
    for (int i = 0; i < 4; i++)
        pc = mismatch(wrong + i);
    printf("logged=%lu\n", ring.head.logged);
    for (int i = 0; i < 3; i++)
        printf("entry%d=%ld\n", i,
               ring.entries[i].pc == (uintptr_t)pc
                   ? (const char *)ring.entries[i].pointer - wrong
                   : -1);
    prctl(PR_MTE_SET_LOG, 0UL, 0UL, 0UL, 0UL);
    printf("signals_while_logging=%d\n", signals);
}

/* Each load follows a tag store to its granule. */
static void
retag_and_load(const char *page)
{
    BEGIN_REGION();
    for (int i = 0; i < 256; i++)
        __asm__ volatile("stg %0, [%0]; ldr x9, [%0]"
                         :
                         : "r"(page + 16 * i)
                         : "x9", "memory");
    END_REGION();
}

int
main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_ASYNC,
          0UL, 0UL, 0UL);
    char *page = map(4096, true), *wrong = page + (1UL << 56);
    page[0] = 1;
    printf("present=%d\n", prctl(PR_MTE_GET_PROPOSALS, 0UL, 0UL, 0UL, 0UL));
    if (argc > 1 && strcmp(argv[1], "retag") == 0)
        retag_and_load(page);
    if (argc > 1 && strcmp(argv[1], "log") == 0)
        log_four(wrong);

    BEGIN_REGION();
    void *pc = mismatch(wrong);
    mismatch(wrong + 16);
    int early = signals;
    getpid();
    END_REGION();
    printf("before_a_call=%d\nsignals=%d\naddress=%s\n", early, signals,
           first_address == pc ? "pc"
           : first_address     ? "wrong"
                               : "null");
    return 0;
}
