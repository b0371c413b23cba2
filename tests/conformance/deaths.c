/*
 * Ways in which a process must die. Run one case at a time: it prints "before"
 * and whatever else should still get out, and fails if it survives.
 */
#include "harness.h"
#include "mte.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void
say(const char *text)
{
    CHECK_EQ(write(STDOUT_FILENO, text, strlen(text)), strlen(text));
}

static void
expect_death(void (*body)(void))
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    for (size_t i = 0; i < COUNT(fatal); i++)
        signal(fatal[i], SIG_DFL);
    say("before\n");
    body();
    FAIL("survived");
}

#define DEATH(name)                                                           \
    static void die_by_##name(void);                                          \
    CASE(name)                                                                \
    {                                                                         \
        expect_death(die_by_##name);                                          \
    }                                                                         \
    static void die_by_##name(void)

static void
mismatch(enum mode mode)
{
    char *p = new_mismatch();
    set_mode(mode);
    store64(p, 0);
}

/* Tag faults */

DEATH(sync_load)
{
    set_mode(SYNC);
    load64(new_mismatch());
}

DEATH(sync_store)
{
    mismatch(SYNC);
}

DEATH(sync_fault_while_ignored)
{
    signal(SIGSEGV, SIG_IGN);
    mismatch(SYNC);
}

static void
announce(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info, (void)context;
    say("handler\n");
}

DEATH(sync_fault_while_blocked)
{
    set_handler(SIGSEGV, announce, 0);
    block_signal(SIGSEGV);
    mismatch(SYNC);
}

DEATH(sync_fault_retried_after_sa_resethand)
{
    set_handler(SIGSEGV, announce, (int)SA_RESETHAND);
    mismatch(SYNC);
}

static void
announce_and_fault(int signo, siginfo_t *info, void *context)
{
    announce(signo, info, context);
    mismatch(SYNC);
}

DEATH(sync_fault_in_its_own_handler)
{
    set_handler(SIGSEGV, announce_and_fault, 0);
    mismatch(SYNC);
}

static void *
mismatch_in_thread(void *unused)
{
    mismatch(SYNC);
    return unused;
}

DEATH(sync_fault_in_another_thread)
{
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, mismatch_in_thread, NULL), 0);
    pthread_join(thread, NULL);
}

DEATH(async_fault_before_write)
{
    mismatch(ASYNC);
    say("after\n");
}

DEATH(async_fault_before_exit_group)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    asm volatile("mov x0, #0\nmov x8, %1\nstr xzr, [%0]\nsvc #0"
                 :
                 : "r"(p), "i"(SYS_exit_group)
                 : "x0", "x8", "memory");
}

DEATH(async_fault_once_unblocked)
{
    block_signal(SIGSEGV);
    mismatch(ASYNC);
    enter_kernel();
    say("blocked\n");
    unblock_signal(SIGSEGV);
}

/* These two need a tagged heap. */

static char *
freed_block(void)
{
    char *p = malloc(GRANULE);
    char *volatile stale = p;
    free(p);
    return stale;
}

DEATH(use_after_free)
{
    load64(freed_block());
}

DEATH(double_free)
{
    free(freed_block());
}

/* Other faults */

DEATH(misaligned_stg)
{
    set_tags(map_mte(1) + 8, GRANULE, GOOD);
}

DEATH(undefined_instruction)
{
    asm volatile("stgm xzr, [%0]" : : "r"(map_mte(1)) : "memory");
}

DEATH(brk_instruction)
{
    asm volatile("brk #1000");
}

DEATH(abort)
{
    abort();
}

DEATH(unhandled_sigterm)
{
    kill(getpid(), SIGTERM);
}

DEATH(null_pointer)
{
    load64(NULL);
}

DEATH(write_to_read_only_data)
{
    static const uint64_t constant = PATTERN;
    store64((void *)&constant, 0);
}

DEATH(jump_to_a_wild_address)
{
    ((void (*)(void))0xdead0000)();
}

/* Large frames keep this short. It gives up after 1 GiB. */
static void
descend(int frames)
{
    char frame[32 << 10];
    store8(frame, 0);
    if (frames > 0)
        descend(frames - 1);
    load8(frame);
}

DEATH(stack_overflow)
{
    descend(32 << 10);
}

DEATH(stack_overflow_with_no_room_for_the_handler)
{
    set_handler(SIGSEGV, announce, 0);
    descend(32 << 10);
}

DEATH(stack_overflow_after_a_handler_on_the_signal_stack)
{
    use_signal_stack();
    set_handler(SIGSEGV, announce, (int)(SA_ONSTACK | SA_RESETHAND));
    descend(32 << 10);
}
