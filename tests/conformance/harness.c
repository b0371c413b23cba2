/* The harness never allocates, so it leaves the heap and brk to the cases. */
#include "harness.h"
#include "mte.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum
{
    LINE_SIZE = 512,
    USAGE_ERROR = 2
};

static struct test_case *first_case;
static struct test_case **case_tail = &first_case;
static const struct test_case *current_case;
static atomic_bool failed;
static long initial_control;

static __thread sigjmp_buf escape;
static __thread volatile bool watching;
__thread volatile struct faults faults;

static void
print_line(const char *prefix, const char *text)
{
    char line[2 * LINE_SIZE];
    char *end = stpcpy(stpcpy(line, prefix), text);
    *end++ = '\n';
    if (write(STDOUT_FILENO, line, end - line) != end - line)
        _exit(1);
}

void
fail(const struct site *site, const char *format, ...)
{
    if (!atomic_exchange(&failed, true)) {
        char text[LINE_SIZE];
        int used = snprintf(text, sizeof text, "%s: %s:%d ",
                            current_case->name, site->file, site->line);
        va_list args;
        va_start(args, format);
        vsnprintf(text + used, sizeof text - used, format, args);
        va_end(args);
        print_line("FAIL ", text);
    }
    siglongjmp(escape, 1);
}

bool
case_has_failed(void)
{
    return failed;
}

void
set_handler(int signo, signal_handler *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | flags};
    CHECK_EQ(sigaction(signo, &action, NULL), 0);
}

static void
change_mask(int how, int signo)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signo);
    CHECK_EQ(sigprocmask(how, &set, NULL), 0);
}

void
block_signal(int signo)
{
    change_mask(SIG_BLOCK, signo);
}

void
unblock_signal(int signo)
{
    change_mask(SIG_UNBLOCK, signo);
}

bool
is_pending(int signo)
{
    sigset_t set;
    CHECK_EQ(sigpending(&set), 0);
    return sigismember(&set, signo);
}

void
use_signal_stack(void)
{
    static char memory[1 << 16];
    stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    CHECK_EQ(sigaltstack(&stack, NULL), 0);
}

void
enter_kernel(void)
{
    syscall(SYS_getpid);
}

void
record_fault(int signo, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    if (!watching) {
        fail(&current_case->site,
             "unexpected signal %d, code %d, address %p, pc %#llx", signo,
             info->si_code, info->si_addr, machine->pc);
    }
    faults.count++;
    faults.signo = signo;
    faults.code = info->si_code;
    faults.address = (uint64_t)info->si_addr;
    faults.pc = machine->pc;
    if (signo != SIGSEGV || info->si_code != SEGV_MTEAERR)
        machine->pc += 4;
}

void
start_watching(void)
{
    faults.count = 0;
    watching = true;
}

void
stop_watching(void)
{
    enter_kernel();
    watching = false;
}

void
check_no_fault(const struct site *site)
{
    if (faults.count != 0) {
        fail(site, "unexpected signal %d, code %d, address %#lx, pc %#lx",
             faults.signo, faults.code, faults.address, faults.pc);
    }
}

void
check_fault(const struct site *site, int signo, int code)
{
    if (faults.count != 1)
        fail(site, "%d faults, not 1", faults.count);
    if (faults.signo != signo || faults.code != code) {
        fail(site, "signal %d with code %d, not %d with %d", faults.signo,
             faults.code, signo, code);
    }
}

void
check_fault_address(const struct site *site, const void *address)
{
    if (untagged((void *)faults.address) != untagged(address))
        fail(site, "fault at %#lx, not %p", faults.address, address);
}

void
register_case(struct test_case *test)
{
    *case_tail = test;
    case_tail = &test->next;
}

void
run_checked(void (*body)(void))
{
    if (sigsetjmp(escape, 0) == 0) {
        body();
        enter_kernel();
    }
    watching = false;
}

/* Ignoring a signal first discards whatever the previous case left pending. */
static void
reset_signals(void)
{
    static const struct sigaction ignore = {.sa_handler = SIG_IGN};
    static const struct sigaction by_default = {.sa_handler = SIG_DFL};
    static const struct sigaction record = {
        .sa_sigaction = record_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    static const struct
    {
        int signo;
        const struct sigaction *action;
    } initial[] = {{SIGSEGV, &record},     {SIGBUS, &record},
                   {SIGILL, &record},      {SIGTRAP, &record},
                   {SIGUSR1, &by_default}, {SIGUSR2, &by_default}};
    static const sigset_t none;
    static const stack_t no_stack = {.ss_flags = SS_DISABLE};

    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT(initial); i++) {
        if (sigismember(&pending, initial[i].signo))
            sigaction(initial[i].signo, &ignore, NULL);
        sigaction(initial[i].signo, initial[i].action, NULL);
    }
    sigprocmask(SIG_SETMASK, &none, NULL);
    sigaltstack(&no_stack, NULL);
}

static bool
run_case(const struct test_case *test)
{
    current_case = test;
    failed = false;
    reset_signals();
    run_checked(test->body);
    set_tco(false);
    prctl(PR_SET_TAGGED_ADDR_CTRL, initial_control, 0, 0, 0);
    if (!failed)
        print_line("ok ", test->name);
    return !failed;
}

static const struct test_case *
find_case(const char *name)
{
    for (const struct test_case *test = first_case; test; test = test->next) {
        if (strcmp(test->name, name) == 0)
            return test;
    }
    fprintf(stderr, "no such case: %s\n", name);
    _exit(USAGE_ERROR);
}

int
main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (const struct test_case *t = first_case; t; t = t->next)
            print_line("", t->name);
        return 0;
    }

    initial_control = get_control();
    bool passed = true;
    if (argc == 1) {
        for (const struct test_case *t = first_case; t; t = t->next)
            passed &= run_case(t);
    }
    for (int i = 1; i < argc; i++)
        passed &= run_case(find_case(argv[i]));
    return passed ? 0 : 1;
}
