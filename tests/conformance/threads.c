/* What two threads share, and what each has to itself. */
#include "harness.h"
#include "mte.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_t peer;
static atomic_int stage;
static char *shared;

static void *
run_peer(void *body)
{
    run_checked((void (*)(void))body);
    return NULL;
}

static void
start_peer(void (*body)(void))
{
    stage = 0;
    CHECK_EQ(pthread_create(&peer, NULL, run_peer, (void *)body), 0);
}

static void
join_peer(void)
{
    CHECK_EQ(pthread_join(peer, NULL), 0);
}

/* Spins, and so stays out of the kernel. */
static void
await_stage(int wanted)
{
    while (stage < wanted)
        CHECK(!case_has_failed());
}

static void
doze(void)
{
    CHECK(!case_has_failed());
    nanosleep(&(struct timespec){.tv_nsec = 5000}, NULL);
}

/* Per-thread state */

static unsigned long
inherited_control(void)
{
    return PR_TAGGED_ADDR_ENABLE | SYNC | including(1 << 6);
}

static void
expect_inherited_control(void)
{
    CHECK_EQ(get_control(), inherited_control());
    CHECK_EQ(tag_of(irg(NULL, 0)), 6);
    CHECK_EQ(get_tco(), 0);
    EXPECT_SYNC_FAULT(shared, load64(shared));
}

CASE(a_thread_inherits_the_prctl_value)
{
    shared = new_mismatch();
    set_control(inherited_control());
    start_peer(expect_inherited_control);
    join_peer();
}

static void
expect_inherited_tco(void)
{
    CHECK_EQ(get_tco(), TCO_BIT);
    EXPECT_NO_FAULT(load64(shared));
}

CASE(a_thread_inherits_tco)
{
    shared = new_mismatch();
    set_mode(SYNC);
    set_tco(true);
    start_peer(expect_inherited_tco);
    join_peer();
}

static void
change_everything(void)
{
    set_control(ASYNC | including(1 << 9));
    EXPECT_ASYNC_FAULT(load64(shared));
    CHECK_EQ(tag_of(irg(NULL, 0)), 9);
    set_tco(true);
    stage = 1;
    await_stage(2);
}

CASE(a_thread_s_changes_do_not_reach_its_creator)
{
    shared = new_mismatch();
    set_control(inherited_control());
    start_peer(change_everything);
    await_stage(1);
    expect_inherited_control();
    stage = 2;
    join_peer();
}

static void
wait_and_expect_inherited_control(void)
{
    await_stage(1);
    expect_inherited_control();
}

CASE(the_creator_s_changes_do_not_reach_a_thread)
{
    shared = new_mismatch();
    set_control(inherited_control());
    start_peer(wait_and_expect_inherited_control);
    set_control(0);
    set_tco(true);
    stage = 1;
    join_peer();
}

static void
leave_state_behind(void)
{
    set_control(ASYNC | including(1 << 9));
    set_tco(true);
}

CASE(a_thread_inherits_nothing_from_a_finished_one)
{
    shared = new_mismatch();
    set_control(inherited_control());
    start_peer(leave_state_behind);
    join_peer();
    start_peer(expect_inherited_control);
    join_peer();
}

static void
write_a_tagged_buffer(void)
{
    int fds[2];
    CHECK_EQ(pipe2(fds, 0), 0);
    set_mode(NONE);
    CHECK_EQ(write(fds[1], shared, 1), 1);
}

CASE(tagged_buffers_are_allowed_per_thread)
{
    int fds[2];
    shared = new_tagged(GRANULE);
    start_peer(write_a_tagged_buffer);
    join_peer();
    CHECK_EQ(pipe2(fds, 0), 0);
    CHECK_ERROR(write(fds[1], shared, 1), EFAULT);
}

static void
mismatch_and_wait(void)
{
    EXPECT_ASYNC_FAULT(store64(shared, 0); stage = 1; await_stage(2));
}

CASE(an_async_fault_goes_to_its_own_thread)
{
    shared = new_mismatch();
    set_mode(ASYNC);
    start_peer(mismatch_and_wait);
    EXPECT_NO_FAULT(await_stage(1));
    stage = 2;
    EXPECT_NO_FAULT(join_peer());
}

/* Shared tags */

enum
{
    HANDOVERS = 6
};

/* Takes every other turn: checks the other thread's tag, and sets the next. */
static void
take_turns(int first)
{
    for (int turn = first; turn < HANDOVERS; turn += 2) {
        await_stage(turn);
        CHECK_EQ(memory_tag(shared), turn);
        CHECK_EQ(load64(with_tag(shared, turn)), turn);
        EXPECT_SYNC_FAULT(shared, load64(with_tag(shared, turn - 1)));
        store64(set_tags(shared, GRANULE, turn + 1), turn + 1);
        stage = turn + 1;
    }
}

static void
take_odd_turns(void)
{
    take_turns(1);
}

CASE(each_thread_checks_the_other_s_tags)
{
    shared = map_mte(1);
    set_mode(SYNC);
    start_peer(take_odd_turns);
    take_turns(0);
    join_peer();
}

static void
retag_repeatedly(char *granule)
{
    for (unsigned i = 1; i <= 4 * TAG_COUNT + GOOD; i++) {
        char *p = set_tags(granule, GRANULE, i % TAG_COUNT);
        store64(p, i);
        CHECK_EQ(load64(p), i);
    }
}

static void
retag_the_second_granule(void)
{
    stage = 1;
    retag_repeatedly(shared + GRANULE);
}

CASE(threads_retag_neighbouring_granules_at_once)
{
    shared = new_tagged(2 * GRANULE);
    set_mode(SYNC);
    start_peer(retag_the_second_granule);
    await_stage(1);
    retag_repeatedly(shared);
    join_peer();
    CHECK(has_tags(shared, 2 * GRANULE, GOOD));
}

static void
load_as_the_page_changes(void)
{
    EXPECT_NO_FAULT(store64(shared, 0));
    stage = 1;
    await_stage(2);
    EXPECT_SYNC_FAULT(shared, load64(shared));
    stage = 3;
    await_stage(4);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, load64(shared));
}

CASE(mprotect_and_munmap_reach_a_running_thread)
{
    shared = with_tag(map_plain(1), BAD);
    set_mode(SYNC);
    start_peer(load_as_the_page_changes);
    await_stage(1);
    protect(shared, 1, READ_WRITE | PROT_MTE);
    stage = 2;
    await_stage(3);
    CHECK_EQ(munmap(untagged(shared), PAGE), 0);
    stage = 4;
    join_peer();
}

enum
{
    INCREMENTS = 50
};

static void
increment_exclusively(char *counter)
{
    for (int i = 0; i < INCREMENTS; i++) {
        asm volatile("1: ldxr x9, [%0]\nadd x9, x9, #1\n"
                     "stxr w10, x9, [%0]\ncbnz w10, 1b"
                     :
                     : "r"(counter)
                     : "x9", "x10", "memory");
    }
}

static void
increment_through_an_alias(void)
{
    stage = 1;
    increment_exclusively(with_tag(shared, 0xa0 | GOOD));
}

CASE(exclusives_through_aliases_exclude_each_other)
{
    shared = new_tagged(GRANULE);
    set_mode(SYNC);
    start_peer(increment_through_an_alias);
    await_stage(1);
    increment_exclusively(shared);
    join_peer();
    CHECK_EQ(load64(shared), 2 * INCREMENTS);
}

/* Futexes and signals */

static long
futex(void *word, int operation, int value)
{
    return syscall(SYS_futex, word, operation, value, NULL);
}

static void
wait_until_woken(void)
{
    CHECK_EQ(futex(shared, FUTEX_WAIT_PRIVATE, 0), 0);
}

/* Linux 6.12 keys a private futex by the whole pointer, so the tags agree. */
CASE(a_tagged_futex_wakes_its_waiter)
{
    shared = new_tagged(GRANULE);
    set_mode(SYNC);
    start_peer(wait_until_woken);
    while (futex(shared, FUTEX_WAKE_PRIVATE, 1) != 1)
        doze();
    join_peer();
}

static void
wait_on_a_shared_futex(void)
{
    CHECK_EQ(futex(shared, FUTEX_WAIT, 0), 0);
}

CASE(a_shared_futex_is_identified_by_its_untagged_address)
{
    char *page = mmap(NULL, PAGE, READ_WRITE | PROT_MTE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    shared = set_tags(page, GRANULE, GOOD);
    set_mode(NONE);
    start_peer(wait_on_a_shared_futex);
    while (futex(with_tag(shared, BAD), FUTEX_WAKE, 1) != 1)
        doze();
    join_peer();
}

static _Atomic pthread_t signalled_thread;

static void
note_thread(int signo, siginfo_t *info, void *context)
{
    (void)signo, (void)info, (void)context;
    signalled_thread = pthread_self();
}

static void
catch_sigusr1(int flags)
{
    signalled_thread = 0;
    set_handler(SIGUSR1, note_thread, flags);
}

static void
spin_until_signalled(void)
{
    stage = 1;
    while (!signalled_thread)
        CHECK(!case_has_failed());
    CHECK_EQ(signalled_thread, pthread_self());
}

CASE(a_signal_reaches_a_spinning_thread)
{
    catch_sigusr1(0);
    start_peer(spin_until_signalled);
    await_stage(1);
    CHECK_EQ(pthread_kill(peer, SIGUSR1), 0);
    join_peer();
}

CASE(a_process_signal_goes_to_a_thread_that_accepts_it)
{
    catch_sigusr1(0);
    start_peer(spin_until_signalled);
    await_stage(1);
    block_signal(SIGUSR1);
    CHECK_EQ(kill(getpid(), SIGUSR1), 0);
    join_peer();
}

static void
mismatch_and_spin(void)
{
    int count_before_any_call;
    EXPECT_ASYNC_FAULT(store64(shared, 0), spin_until_signalled(),
                       count_before_any_call = faults.count);
    CHECK_EQ(count_before_any_call, 1);
}

CASE(an_interrupt_delivers_an_async_fault)
{
    shared = new_mismatch();
    catch_sigusr1(0);
    set_mode(ASYNC);
    start_peer(mismatch_and_spin);
    await_stage(1);
    CHECK_EQ(pthread_kill(peer, SIGUSR1), 0);
    join_peer();
}

static void
wait_until_interrupted(void)
{
    CHECK_ERROR(futex(shared, FUTEX_WAIT_PRIVATE, 0), EINTR);
    CHECK_EQ(signalled_thread, pthread_self());
    stage = 1;
}

/* The signal is repeated, because the first may come before the wait. */
CASE(a_signal_interrupts_a_futex_wait)
{
    shared = map_plain(1);
    catch_sigusr1(0);
    start_peer(wait_until_interrupted);
    for (doze(); stage == 0; doze())
        pthread_kill(peer, SIGUSR1);
    join_peer();
}

static void
announce_and_wait_until_woken(void)
{
    stage = 1;
    wait_until_woken();
}

CASE(sa_restart_resumes_a_futex_wait)
{
    shared = map_plain(1);
    catch_sigusr1(SA_RESTART);
    start_peer(announce_and_wait_until_woken);
    await_stage(1);
    doze();
    CHECK_EQ(pthread_kill(peer, SIGUSR1), 0);
    while (!signalled_thread)
        doze();
    while (futex(shared, FUTEX_WAKE_PRIVATE, 1) != 1)
        doze();
    join_peer();
}
