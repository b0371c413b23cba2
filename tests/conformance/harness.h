/*
 * Named cases, checks, and expectations about faults.
 *
 *   PROGRAM          runs every case
 *   PROGRAM NAME...  runs the named cases
 *   PROGRAM --list   prints the names
 *
 * A case prints "ok NAME" or "FAIL NAME: file:line detail", and ends at its
 * first failed check. It starts with the process's initial prctl value, TCO
 * clear, no signal blocked and no signal stack. A fault that it does not
 * expect fails it.
 */
#ifndef CONFORMANCE_HARNESS_H
#define CONFORMANCE_HARNESS_H

#define _GNU_SOURCE

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct site
{
    const char *file;
    int line;
};

#define HERE (&(const struct site){__FILE_NAME__, __LINE__})

/* Cases */

struct test_case
{
    const char *name;
    void (*body)(void);
    struct site site;
    struct test_case *next;
};

void register_case(struct test_case *test);

#define CASE(name)                                                            \
    static void case_##name(void);                                            \
    __attribute__((constructor)) static void register_##name(void)            \
    {                                                                         \
        static struct test_case test = {                                      \
            #name, case_##name, {__FILE_NAME__, __LINE__}, NULL};             \
        register_case(&test);                                                 \
    }                                                                         \
    static void case_##name(void)

/* Runs `body` in the calling thread until it returns or a check fails. */
void run_checked(void (*body)(void));

/* Whether a check of the current case has failed, in any thread. */
bool case_has_failed(void);

/* Checks */

__attribute__((noreturn, format(printf, 2, 3))) void
fail(const struct site *site, const char *format, ...);

#define FAIL(...) fail(HERE, __VA_ARGS__)

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define CHECK_EQ(actual, expected)                                            \
    do {                                                                      \
        uint64_t actual_ = (uint64_t)(actual);                                \
        uint64_t expected_ = (uint64_t)(expected);                            \
        if (actual_ != expected_)                                             \
            FAIL("%s is %#lx, not %#lx", #actual, actual_, expected_);        \
    } while (0)

/* The call must return -1 (or MAP_FAILED) and set errno to `error`. */
#define CHECK_ERROR(call, error)                                              \
    do {                                                                      \
        CHECK_EQ(call, -1);                                                   \
        CHECK_EQ(errno, error);                                               \
    } while (0)

/* Signals */

typedef void signal_handler(int signo, siginfo_t *info, void *context);

void set_handler(int signo, signal_handler *handler, int flags);
void block_signal(int signo);
void unblock_signal(int signo);
bool is_pending(int signo);

/* Moves the harness's handler off the stack, for a case that borrows SP. */
void use_signal_stack(void);

/*
 * Makes a system call that does nothing, which delivers any async fault. Its
 * result is ignored: if that fault's SIGSEGV is blocked or ignored, Linux 6.12
 * skips the call and lets its internal ERESTARTNOINTR out.
 */
void enter_kernel(void);

/* Faults */

/* How many faults the calling thread took while watching, and the last. */
struct faults
{
    int count;
    int signo;
    int code;
    uint64_t address;
    uint64_t pc;
};

extern __thread volatile struct faults faults;

/* The harness's handler. While watching, it skips a faulting instruction. */
signal_handler record_fault;

void start_watching(void);
void stop_watching(void);
void check_no_fault(const struct site *site);
void check_fault(const struct site *site, int signo, int code);
void check_fault_address(const struct site *site, const void *address);

/* Runs a statement, whose faulting instructions must be inline assembly. */
#define WATCH(...)                                                            \
    do {                                                                      \
        start_watching();                                                     \
        __VA_ARGS__;                                                          \
        stop_watching();                                                      \
    } while (0)

#define EXPECT_NO_FAULT(...)                                                  \
    do {                                                                      \
        WATCH(__VA_ARGS__);                                                   \
        check_no_fault(HERE);                                                 \
    } while (0)

#define EXPECT_SIGNAL(signo, code, ...)                                       \
    do {                                                                      \
        WATCH(__VA_ARGS__);                                                   \
        check_fault(HERE, signo, code);                                       \
    } while (0)

/* The top bytes of `address` and si_addr are not compared. */
#define EXPECT_SIGNAL_AT(signo, code, address, ...)                           \
    do {                                                                      \
        EXPECT_SIGNAL(signo, code, __VA_ARGS__);                              \
        check_fault_address(HERE, address);                                   \
    } while (0)

#define EXPECT_SYNC_FAULT(address, ...)                                       \
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MTESERR, address, __VA_ARGS__)

#define EXPECT_ASYNC_FAULT(...)                                               \
    EXPECT_SIGNAL_AT(SIGSEGV, SEGV_MTEAERR, NULL, __VA_ARGS__)

#endif
