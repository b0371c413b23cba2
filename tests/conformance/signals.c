/* The signal machinery that a tag fault's handler relies on. */
#include "harness.h"
#include "mte.h"

#include <setjmp.h>
#include <string.h>
#include <unistd.h>

/* What the last run of `observe` saw. */
static struct
{
    int count;
    siginfo_t info;
    sigset_t mask, interrupted_mask;
    stack_t stack;
    char *frame;
} seen;

static void
observe(int signo, siginfo_t *info, void *context)
{
    CHECK_EQ(info->si_signo, signo);
    seen.count++;
    seen.info = *info;
    seen.interrupted_mask = ((ucontext_t *)context)->uc_sigmask;
    seen.frame = context;
    sigprocmask(SIG_BLOCK, NULL, &seen.mask);
    sigaltstack(NULL, &seen.stack);
}

static void
observe_signal(int signo, int flags)
{
    seen.count = 0;
    set_handler(signo, observe, flags);
}

/* The compiler assumes that glibc's calls run no handler and leave `seen`. */
static void
reload_seen(void)
{
    asm volatile("" : : : "memory");
}

static void
send(int signo)
{
    CHECK_EQ(raise(signo), 0);
    reload_seen();
}

static bool
is_blocked(int signo)
{
    sigset_t mask;
    CHECK_EQ(sigprocmask(SIG_BLOCK, NULL, &mask), 0);
    return sigismember(&mask, signo);
}

/* Sending and actions */

CASE(tgkill_runs_the_handler_before_it_returns)
{
    observe_signal(SIGUSR1, 0);
    send(SIGUSR1);
    CHECK_EQ(seen.count, 1);
    CHECK_EQ(seen.info.si_code, SI_TKILL);
    CHECK_EQ(seen.info.si_pid, getpid());
    CHECK_EQ((uintptr_t)seen.frame % 16, 0);
}

CASE(kill_runs_the_handler_before_it_returns)
{
    observe_signal(SIGUSR2, 0);
    CHECK_EQ(kill(getpid(), 0), 0);
    CHECK_EQ(kill(getpid(), SIGUSR2), 0);
    reload_seen();
    CHECK_EQ(seen.count, 1);
    CHECK_EQ(seen.info.si_code, SI_USER);
}

CASE(sigaction_returns_the_old_action)
{
    const int flags = SA_SIGINFO | SA_RESTART | SA_EXPOSE_TAGBITS;
    struct sigaction old;
    set_handler(SIGUSR1, observe, flags);
    CHECK_EQ(sigaction(SIGUSR1, NULL, &old), 0);
    CHECK_EQ(old.sa_sigaction, observe);
    CHECK_EQ(old.sa_flags, flags);
}

CASE(sigkill_can_be_neither_caught_nor_blocked)
{
    struct sigaction action = {.sa_handler = SIG_IGN};
    CHECK_ERROR(sigaction(SIGKILL, &action, NULL), EINVAL);
    block_signal(SIGKILL);
    CHECK(!is_blocked(SIGKILL));
}

CASE(ignored_signals_are_discarded)
{
    signal(SIGUSR1, SIG_IGN);
    send(SIGUSR1);
    send(SIGCHLD);
    observe_signal(SIGUSR1, 0);
    CHECK_EQ(seen.count, 0);
    CHECK(!is_pending(SIGUSR1) && !is_pending(SIGCHLD));
}

CASE(sa_resethand_restores_the_default_action)
{
    struct sigaction now;
    observe_signal(SIGUSR1, (int)SA_RESETHAND);
    send(SIGUSR1);
    CHECK_EQ(seen.count, 1);
    CHECK_EQ(sigaction(SIGUSR1, NULL, &now), 0);
    CHECK_EQ(now.sa_handler, SIG_DFL);
}

CASE(brk_raises_sigtrap)
{
    EXPECT_SIGNAL(SIGTRAP, TRAP_BRKPT, asm volatile("brk #1" : : : "memory"));
    CHECK_EQ(faults.address, faults.pc);
}

/* Masks */

CASE(a_blocked_signal_stays_pending_and_comes_once)
{
    observe_signal(SIGUSR1, 0);
    block_signal(SIGUSR1);
    send(SIGUSR1);
    send(SIGUSR1);
    CHECK(is_pending(SIGUSR1));
    CHECK_EQ(seen.count, 0);
    unblock_signal(SIGUSR1);
    CHECK_EQ(seen.count, 1);
    CHECK(!is_pending(SIGUSR1));
}

CASE(unblocking_delivers_every_pending_signal)
{
    sigset_t none;
    sigemptyset(&none);
    observe_signal(SIGUSR1, 0);
    observe_signal(SIGUSR2, 0);
    block_signal(SIGUSR1);
    block_signal(SIGUSR2);
    send(SIGUSR1);
    send(SIGUSR2);
    CHECK_EQ(sigprocmask(SIG_SETMASK, &none, NULL), 0);
    reload_seen();
    CHECK_EQ(seen.count, 2);
}

CASE(ignoring_discards_a_pending_signal)
{
    block_signal(SIGUSR1);
    send(SIGUSR1);
    signal(SIGUSR1, SIG_IGN);
    CHECK(!is_pending(SIGUSR1));
}

CASE(a_handler_blocks_its_signal_and_sa_mask_until_it_returns)
{
    struct sigaction action = {.sa_sigaction = observe,
                               .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR2);
    CHECK_EQ(sigaction(SIGUSR1, &action, NULL), 0);
    block_signal(SIGALRM);
    send(SIGUSR1);
    CHECK(sigismember(&seen.mask, SIGUSR1));
    CHECK(sigismember(&seen.mask, SIGUSR2));
    CHECK(sigismember(&seen.interrupted_mask, SIGALRM));
    CHECK(!sigismember(&seen.interrupted_mask, SIGUSR1));
    CHECK(!is_blocked(SIGUSR1) && !is_blocked(SIGUSR2) && is_blocked(SIGALRM));
}

CASE(a_handler_keeps_the_interrupted_mask)
{
    observe_signal(SIGUSR1, 0);
    block_signal(SIGALRM);
    send(SIGUSR1);
    CHECK(sigismember(&seen.mask, SIGALRM));
}

CASE(sa_nodefer_leaves_the_signal_unblocked)
{
    observe_signal(SIGUSR1, SA_NODEFER);
    send(SIGUSR1);
    CHECK_EQ(seen.count, 1);
    CHECK(!sigismember(&seen.mask, SIGUSR1));
}

static sigjmp_buf recovery;

static void
recover(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)context;
    siglongjmp(recovery, info->si_code);
}

CASE(siglongjmp_leaves_a_handler_and_restores_the_mask)
{
    char *volatile p = new_mismatch();
    set_handler(SIGSEGV, recover, 0);
    set_mode(SYNC);
    switch (sigsetjmp(recovery, 1)) {
    case 0:
        load64(p);
        FAIL("no fault");
    case SEGV_MTESERR:
        CHECK(!is_blocked(SIGSEGV));
        break;
    default:
        FAIL("not a tag fault");
    }
}

/* Signal stacks */

enum
{
    STACK_PAGES = 16,
    STACK_SIZE = STACK_PAGES * PAGE
};

static char *
install_stack(void)
{
    stack_t stack = {.ss_sp = map_plain(STACK_PAGES), .ss_size = STACK_SIZE};
    CHECK_EQ(sigaltstack(&stack, NULL), 0);
    return stack.ss_sp;
}

static bool
ran_on(const char *stack)
{
    return seen.frame >= stack && seen.frame < stack + STACK_SIZE;
}

CASE(only_sa_onstack_handlers_use_the_signal_stack)
{
    char *stack = install_stack();
    observe_signal(SIGUSR1, SA_ONSTACK);
    send(SIGUSR1);
    CHECK(ran_on(stack));
    CHECK_EQ(seen.stack.ss_flags, SS_ONSTACK);
    observe_signal(SIGUSR1, 0);
    send(SIGUSR1);
    CHECK(!ran_on(stack));
    CHECK_EQ(seen.stack.ss_flags, 0);
    CHECK_EQ(seen.stack.ss_sp, stack);
}

static void
send_sigusr2(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info;
    send(SIGUSR2);
    CHECK(seen.frame < (char *)context);
}

CASE(a_nested_handler_runs_further_down_the_signal_stack)
{
    char *stack = install_stack();
    set_handler(SIGUSR1, send_sigusr2, SA_ONSTACK);
    observe_signal(SIGUSR2, SA_ONSTACK);
    send(SIGUSR1);
    CHECK_EQ(seen.count, 1);
    CHECK(ran_on(stack));
}

CASE(sigaltstack_refuses_a_tiny_stack)
{
    stack_t stack = {.ss_sp = map_plain(1), .ss_size = 1024};
    CHECK_ERROR(sigaltstack(&stack, NULL), ENOMEM);
    CHECK_EQ(sigaltstack(NULL, &stack), 0);
    CHECK_EQ(stack.ss_flags, SS_DISABLE);
}

/* The context */

enum
{
    X_COUNT = 18,
    V_COUNT = 32
};

struct registers
{
    uint64_t x[X_COUNT];
    uint64_t nzcv, fpcr, fpsr, padding;
    uint64_t v[V_COUNT][2];
};

#define EACH_X ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n"
#define EACH_V                                                                \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,"  \
    "24,25,26,27,28,29,30,31\n"

#define X_CLOBBERS                                                            \
    "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", \
        "x12", "x13", "x14", "x15", "x16", "x17"
#define V_CLOBBERS                                                            \
    "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", \
        "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", \
        "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31"

static struct registers
distinct_registers(void)
{
    struct registers state = {.nzcv = 0xb0000000,
                              .fpcr = 0x00c00000,  /* round towards zero */
                              .fpsr = 0x08000011}; /* QC, IXC and IOC */
    for (int i = 0; i < X_COUNT; i++)
        state.x[i] = PATTERN + i;
    for (int i = 0; i < V_COUNT; i++) {
        state.v[i][0] = PATTERN * (i + 1);
        state.v[i][1] = OTHER_PATTERN * (i + 1);
    }
    return state;
}

/* Loads the registers, loads from `p`, and stores the registers back. */
static void
load_with(struct registers *state, const char *p)
{
    asm volatile("ldp x0, x1, [%1]\nldr x2, [%1, 16]\n"
                 "msr nzcv, x0\nmsr fpcr, x1\nmsr fpsr, x2\n" EACH_X
                 "ldr x\\n, [%0, 8 * \\n]\n.endr\n" EACH_V
                 "ldr q\\n, [%2, 16 * \\n]\n.endr\n"
                 "ldr xzr, [%3]\n" EACH_X
                 "str x\\n, [%0, 8 * \\n]\n.endr\n" EACH_V
                 "str q\\n, [%2, 16 * \\n]\n.endr\n"
                 "mrs x0, nzcv\nmrs x1, fpcr\nmrs x2, fpsr\n"
                 "stp x0, x1, [%1]\nstr x2, [%1, 16]\nmsr fpcr, xzr"
                 :
                 : "r"(state->x), "r"(&state->nzcv), "r"(state->v), "r"(p)
                 : X_CLOBBERS, V_CLOBBERS, "cc", "memory");
}

static void
fault_with(struct registers *state)
{
    char *bad = new_mismatch();
    set_mode(SYNC);
    EXPECT_SYNC_FAULT(bad, load_with(state, bad));
}

static void
clobber_registers(int signo, siginfo_t *info, void *context)
{
    record_fault(signo, info, context);
    asm volatile(EACH_X "mov x\\n, #0\n.endr\n" EACH_V
                        "movi v\\n\\().2d, #0\n.endr\n"
                        "msr nzcv, xzr\nmsr fpcr, xzr\nmsr fpsr, xzr"
                 :
                 :
                 : X_CLOBBERS, V_CLOBBERS, "cc");
}

CASE(registers_and_flags_survive_a_handler)
{
    const struct registers before = distinct_registers();
    struct registers after = before;
    set_handler(SIGSEGV, clobber_registers, 0);
    fault_with(&after);
    CHECK_EQ(memcmp(after.x, before.x, sizeof before.x), 0);
    CHECK_EQ(memcmp(after.v, before.v, sizeof before.v), 0);
    CHECK_EQ(after.nzcv, before.nzcv);
    CHECK_EQ(after.fpcr, before.fpcr);
    CHECK_EQ(after.fpsr, before.fpsr);
}

static void
edit_context(int signo, siginfo_t *info, void *context)
{
    ucontext_t *user = context;
    struct fpsimd_context *simd = (void *)user->uc_mcontext.__reserved;
    record_fault(signo, info, context);
    CHECK_EQ(simd->head.magic, FPSIMD_MAGIC);
    CHECK_EQ(simd->head.size, sizeof *simd);
    user->uc_mcontext.regs[5] += 100;
    user->uc_mcontext.pstate ^= 0xf0000000;
    simd->vregs[31] = simd->vregs[2];
    sigaddset(&user->uc_sigmask, SIGUSR2);
}

CASE(a_handler_can_edit_the_context)
{
    const struct registers before = distinct_registers();
    struct registers after = before;
    set_handler(SIGSEGV, edit_context, 0);
    fault_with(&after);
    CHECK_EQ(after.x[5], before.x[5] + 100);
    CHECK_EQ(after.nzcv, before.nzcv ^ 0xf0000000);
    CHECK_EQ(after.v[31][0], before.v[2][0]);
    CHECK_EQ(after.v[31][1], before.v[2][1]);
    CHECK(is_blocked(SIGUSR2));
}

static void
return_to_the_caller(int signo, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    record_fault(signo, info, context);
    machine->pc = machine->regs[30];
}

CASE(a_handler_can_recover_from_a_bad_call)
{
    char *page = map_plain(1);
    void (*function)(void) = (void (*)(void))page;
    store64(page, 0);
    set_handler(SIGSEGV, return_to_the_caller, 0);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_ACCERR, page, function());
    CHECK_EQ(faults.pc, page);
    CHECK_EQ(munmap(page, PAGE), 0);
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MAPERR, page, function());
}
