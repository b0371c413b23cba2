/* How tag faults reach a program in sync and async mode. */
#include "harness.h"
#include "mte.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Sync */

CASE(a_sync_fault_leaves_the_registers_alone)
{
    char *start = new_mismatch();
    char *p = start;
    uint64_t value = PATTERN;
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(start + 8, asm volatile("ldr %1, [%0, 8]!" : "+r"(p),
                                              "+r"(value) : : "memory"));
    EXPECT_SYNC_FAULT(start, asm volatile("ldr %1, [%0], 8" : "+r"(p),
                                          "+r"(value) : : "memory"));
    EXPECT_SYNC_FAULT(start + 8, asm volatile("str %1, [%0, 8]!" : "+r"(p),
                                              "+r"(value) : : "memory"));
    EXPECT_SYNC_FAULT(start, asm volatile("swp xzr, %1, [%0]" : "+r"(p),
                                          "+r"(value) : : "memory"));
    CHECK_EQ(p, start);
    CHECK_EQ(value, PATTERN);
}

static char *volatile marks;
static volatile uint64_t older_mark, younger_mark, counter;

static void
inspect_marks(int signo, siginfo_t *info, void *context)
{
    older_mark = load64(marks);
    younger_mark = load64(marks + 8);
    counter = ((ucontext_t *)context)->uc_mcontext.regs[9];
    record_fault(signo, info, context);
}

/* An access between two marks, the older of which is late. */
#define BETWEEN_MARKS(name, access)                                           \
    static void name(char *p)                                                 \
    {                                                                         \
        asm volatile("mov x9, #1\ndelay x9\nstr x9, [%1]\n" access "\n"       \
                     "mov x9, #2\nstr x9, [%1, 8]"                            \
                     :                                                        \
                     : "r"(p), "r"(marks)                                     \
                     : "x9", "x17", "memory");                                \
    }

BETWEEN_MARKS(marked_load, "ldr xzr, [%0]")
BETWEEN_MARKS(marked_store, "str xzr, [%0]")

static void
check_precise(void (*access)(char *))
{
    char *p = new_mismatch();
    marks = map_plain(1);
    set_handler(SIGSEGV, inspect_marks, 0);
    set_mode(SYNC);
    for (int round = 0; round < 3; round++) {
        fill(marks, 16, 0);
        EXPECT_SYNC_FAULT(p, access(p));
        CHECK_EQ(counter, 1);
        CHECK_EQ(older_mark, 1);
        CHECK_EQ(younger_mark, 0);
    }
}

CASE(a_sync_load_fault_is_precise)
{
    check_precise(marked_load);
}

CASE(a_sync_store_fault_is_precise)
{
    check_precise(marked_store);
}

CASE(the_older_of_two_sync_faults_comes_first)
{
    char *p = new_mismatch();
    set_mode(SYNC);
    WATCH(asm volatile("mov x9, %0\ndelay x9\nstr xzr, [x9]\n"
                       "ldr xzr, [%0, 8]" : : "r"(p) : "x9",
                       "x17", "memory"));
    CHECK_EQ(faults.count, 2);
    check_fault_address(HERE, p + 8);
}

static void
retag_and_retry(int signo, siginfo_t *info, void *context)
{
    record_fault(signo, info, context);
    CHECK_EQ(faults.count, 1);
    set_tags(info->si_addr, GRANULE, BAD);
    ((ucontext_t *)context)->uc_mcontext.pc = faults.pc;
}

CASE(a_handler_can_retag_and_retry)
{
    char *p = new_mismatch();
    set_handler(SIGSEGV, retag_and_retry, 0);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(
        p, asm volatile("stadd %1, [%0]" : : "r"(p), "r"(PATTERN) : "memory"));
    CHECK_EQ(load64(p), PATTERN);
}

CASE(si_addr_has_no_top_byte)
{
    char *p = with_tag(new_tagged(GRANULE) + 5, 0xa0 | BAD);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p, load8(p));
    CHECK_EQ(faults.address, untagged(p));
}

CASE(si_addr_of_other_faults_has_no_top_byte)
{
    char *p = with_tag(map_pages(1, PROT_NONE) + 5, 0xa0 | BAD);
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, load8(p));
    CHECK_EQ(faults.address, untagged(p));
}

CASE(expose_tagbits_keeps_the_tag)
{
    char *good = new_tagged(GRANULE);
    char *bad = with_tag(good + 5, BAD);
    set_handler(SIGSEGV, record_fault, SA_EXPOSE_TAGBITS);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(bad, store8(bad, 0));
    CHECK_EQ(faults.address, bad);
    EXPECT_SYNC_FAULT(good + GRANULE, load64(good + 12));
    CHECK_EQ(faults.address, good + GRANULE);
}

CASE(expose_tagbits_clears_bits_63_to_60_of_a_tag_fault)
{
    char *p = new_mismatch();
    set_handler(SIGSEGV, record_fault, SA_EXPOSE_TAGBITS);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p, load8(with_tag(p, 0xa0 | BAD)));
    CHECK_EQ(faults.address, p);
}

CASE(expose_tagbits_keeps_the_top_byte_of_other_faults)
{
    char *p = with_tag(map_pages(1, PROT_NONE), 0xa0 | BAD);
    set_handler(SIGSEGV, record_fault, SA_EXPOSE_TAGBITS);
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, load8(p));
    CHECK_EQ(faults.address, p);
}

static volatile uint64_t syndrome;

static void
find_syndrome(int signo, siginfo_t *info, void *context)
{
    unsigned char *at = ((ucontext_t *)context)->uc_mcontext.__reserved;
    syndrome = 0;
    for (struct _aarch64_ctx *record = (void *)at; record->magic != 0;
         record = (void *)at) {
        if (record->magic == ESR_MAGIC)
            syndrome = ((struct esr_context *)record)->esr;
        at += record->size;
    }
    record_fault(signo, info, context);
}

CASE(the_signal_frame_holds_a_tag_check_syndrome)
{
    enum
    {
        DATA_ABORT = 0x24,
        TAG_CHECK = 0x11,
        WRITE_NOT_READ = 0x40
    };
    char *p = new_mismatch();
    set_handler(SIGSEGV, find_syndrome, 0);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p, load64(p));
    CHECK_EQ(syndrome >> 26 & 0x3f, DATA_ABORT);
    CHECK_EQ(syndrome & 0x7f, TAG_CHECK);
    EXPECT_SYNC_FAULT(p, store64(p, 0));
    CHECK_EQ(syndrome & 0x7f, WRITE_NOT_READ | TAG_CHECK);
}

/* Async */

CASE(an_async_fault_lets_the_access_complete)
{
    char *p = new_mismatch();
    uint64_t value;
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store64(p, PATTERN));
    EXPECT_ASYNC_FAULT(value = load64(p));
    CHECK_EQ(value, PATTERN);
    CHECK_EQ(memory_tag(p), GOOD);
}

CASE(an_async_fault_has_no_address_and_comes_once)
{
    char *p = new_mismatch();
    set_handler(SIGSEGV, record_fault, SA_EXPOSE_TAGBITS);
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store64(p, 0));
    CHECK_EQ(faults.address, 0);
    EXPECT_NO_FAULT(enter_kernel());
}

CASE(several_mismatches_give_one_async_fault)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(asm volatile("str xzr, [%0]\nldr xzr, [%0]\n"
                                    "str xzr, [%0, 8]" : : "r"(p) : "memory"));
}

/* A mismatching store, then a system call as the very next instruction. */
static long
mismatch_and_call(char *bad, long number, long a, long b, long c)
{
    register long x0 asm("x0") = a;
    register long x1 asm("x1") = b;
    register long x2 asm("x2") = c;
    register long x8 asm("x8") = number;
    asm volatile("str xzr, [%4]\nsvc #0"
                 : "+r"(x0)
                 : "r"(x1), "r"(x2), "r"(x8), "r"(bad)
                 : "memory");
    return x0;
}

CASE(an_async_fault_precedes_the_system_call_which_then_runs_once)
{
    char *p = new_mismatch();
    const uint64_t words[] = {PATTERN, OTHER_PATTERN};
    int fds[2];
    long result;
    marks = map_plain(1);
    fill(marks, 16, 0);
    CHECK_EQ(pipe2(fds, 0), 0);
    CHECK_EQ(write(fds[1], words, sizeof words), sizeof words);
    set_handler(SIGSEGV, inspect_marks, 0);
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(
        result = mismatch_and_call(p, SYS_read, fds[0], (long)marks, 8));
    CHECK_EQ(older_mark, 0);
    CHECK_EQ(result, 8);
    CHECK_EQ(load64(marks), PATTERN);
}

CASE(a_page_fault_delivers_an_async_fault)
{
    char *p = new_mismatch();
    char *untouched = map_plain(1);
    int count_before_any_call;
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store64(p, 0), store64(untouched, PATTERN),
                       count_before_any_call = faults.count);
    CHECK_EQ(count_before_any_call, 1);
    CHECK_EQ(load64(untouched), PATTERN);
}

CASE(a_recorded_fault_outlives_the_mode_and_tco)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store64(p, 0), set_mode(NONE));
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(store64(p, 0), set_tco(true));
}

CASE(a_blocked_async_fault_stays_pending)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    block_signal(SIGSEGV);
    EXPECT_NO_FAULT(store64(p, 0));
    EXPECT_NO_FAULT(store64(p, 0));
    CHECK(is_pending(SIGSEGV));
    EXPECT_ASYNC_FAULT(unblock_signal(SIGSEGV));
}

CASE(an_ignored_async_fault_is_discarded)
{
    char *p = new_mismatch();
    set_mode(ASYNC);
    signal(SIGSEGV, SIG_IGN);
    store64(p, 0);
    enter_kernel();
    EXPECT_NO_FAULT(set_handler(SIGSEGV, record_fault, 0));
}

/* Handlers and TCO */

static volatile uint64_t tco_in_handler, saved_pstate;

static void
note_and_set_tco(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    tco_in_handler = get_tco();
    saved_pstate = ((ucontext_t *)context)->uc_mcontext.pstate;
    set_tco(!(saved_pstate & TCO_BIT));
}

CASE(a_handler_starts_with_tco_clear)
{
    set_handler(SIGUSR1, note_and_set_tco, 0);
    tco_in_handler = TCO_BIT;
    set_tco(true);
    raise(SIGUSR1);
    CHECK_EQ(tco_in_handler, 0);
}

CASE(sigreturn_restores_tco)
{
    set_handler(SIGUSR1, note_and_set_tco, 0);
    set_tco(true);
    raise(SIGUSR1);
    CHECK_EQ(saved_pstate & TCO_BIT, TCO_BIT);
    CHECK_EQ(get_tco(), TCO_BIT);
    set_tco(false);
    raise(SIGUSR1);
    CHECK_EQ(saved_pstate & TCO_BIT, 0);
    CHECK_EQ(get_tco(), 0);
}

static void
retry_under_tco(int signo, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    record_fault(signo, info, context);
    CHECK_EQ(faults.count, 1);
    machine->pc = faults.pc;
    machine->pstate |= TCO_BIT;
}

CASE(a_handler_can_retry_under_tco)
{
    char *p = new_mismatch();
    set_handler(SIGSEGV, retry_under_tco, 0);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(p, store64(p, PATTERN));
    CHECK_EQ(get_tco(), TCO_BIT);
    CHECK_EQ(load64(p), PATTERN);
}

static void
load_the_marks(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info, (void)context;
    load64(marks);
}

CASE(a_handler_runs_in_the_thread_s_mode)
{
    marks = new_mismatch();
    set_handler(SIGUSR1, load_the_marks, 0);
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(marks, raise(SIGUSR1));
    set_mode(ASYNC);
    EXPECT_ASYNC_FAULT(raise(SIGUSR1));
}
