/*
 * Sets up state before its region and uses it afterwards, so that a checkpoint
 * which loses any of it shows.
 */

#define _GNU_SOURCE

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

#define PAGE 4096

static sigjmp_buf after_fault;
static volatile sig_atomic_t interrupts;
static sem_t go;

static void
on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    siglongjmp(after_fault, info->si_code);
}

static void
on_interrupt(int number)
{
    (void)number;
    interrupts++;
}

static const char *
fault_of(volatile char *pointer)
{
    switch (sigsetjmp(after_fault, 1)) {
    case 0:
        *pointer = 1;
        return "none";
    case SEGV_MTESERR:
        return "tag";
    case SEGV_ACCERR:
        return "protection";
    default:
        return "other";
    }
}

static char *
with_random_tag(char *pointer)
{
    __asm__ volatile("irg %0, %0" : "+r"(pointer));
    return pointer;
}

static void *
wait_then_fault(void *pointer)
{
    sem_wait(&go);
    return (void *)fault_of(pointer);
}

static void *
sleep_a_while(void *unused)
{
    usleep(200);
    return unused;
}

static int64_t
now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int
main(void)
{
    check_tags();
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    signal(SIGUSR1, on_interrupt);
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGUSR1);
    sigprocmask(SIG_BLOCK, &held, NULL);
    raise(SIGUSR1);

    char *tagged = with_random_tag(map(PAGE, true));
    __asm__ volatile("stg %0, [%0]" : : "r"(tagged) : "memory");
    tagged[1] = 42;
    char *read_only = map(PAGE, false), *freed = map(PAGE, false);
    read_only[0] = freed[0] = 7;
    mprotect(read_only, PAGE, PROT_READ);
    munmap(freed, PAGE);

    pthread_t waiter, sleeper;
    sem_init(&go, 0, 0);
    if (pthread_create(&waiter, NULL, wait_then_fault, tagged + 16) ||
        pthread_create(&sleeper, NULL, sleep_a_while, NULL))
        abort();
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0)
        abort();
    puts("flushed before");
    fflush(stdout);
    fputs("complained before\n", stderr);
    puts("buffered before");
    int64_t before = now_ns();

    BEGIN_REGION();
    const char *inside = fault_of(tagged), *beyond = fault_of(tagged + 16);
    END_REGION();

    printf("inside %s, beyond %s\n", inside, beyond);
    printf("read-only %s\n", fault_of(read_only));
    printf("data %d %d, fresh %d\n", tagged[1], *read_only, *map(PAGE, false));
    printf("clock %s\n", now_ns() > before ? "forward" : "back");
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    printf("interrupts %d\n", interrupts);

    void *its_fault = NULL;
    sem_post(&go);
    pthread_join(waiter, &its_fault);
    pthread_join(sleeper, NULL);
    printf("thread %s\n", (const char *)its_fault);

    if (getrandom(&random, sizeof random, 0) < 0)
        abort();
    printf("random %lx", random);
    for (int i = 0; i < 8; i++)
        printf(" %p", (void *)with_random_tag(tagged));
    puts("");
    return 0;
}
