#include <linux/futex.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "model/linux/guest_clock.hh"
#include "se/calls.hh"
#include "sim/core.hh"

/** @file System calls that tell the time, sleep, and wait on futexes. */

namespace gem5::mte
{

namespace
{

std::int64_t
nanoseconds()
{
    return curTick() / sim_clock::as_int::ns;
}

struct Deadline
{
    int error = 0;
    /** None if it is further off than the simulator can count. */
    std::optional<Tick> tick{};
};

Deadline
readDeadline(const Call &call, int argument, bool absolute)
{
    const auto time = call.user.read<abi::Timespec>(call.pointer(argument));
    if (!time)
        return {-EFAULT};
    if (!time->valid())
        return {-EINVAL};
    const auto due = model::deadlineOf(*time, absolute, nanoseconds());
    return due ? Deadline{0, *due * sim_clock::as_int::ns} : Deadline{};
}

Result
sysClockGettime(Call &call)
{
    return zeroOrFault(call.user.write(
        call.pointer(1), model::clockReading(call.integer(0), nanoseconds())));
}

Result
sysClockGetres(Call &call)
{
    return zeroOrFault(!call.args[1] ||
                       call.user.write(call.pointer(1), abi::Timespec{0, 1}));
}

Result
sleepUntil(Call &call, const Deadline &deadline, int remainder_argument)
{
    if (deadline.error)
        return deadline.error;
    // If a signal ends the sleep, the program is told that none of it is left.
    if (call.args.at(remainder_argument))
        call.user.write(call.pointer(remainder_argument), abi::Timespec{});
    Thread::Wait wait;
    wait.deadline = deadline.tick;
    wait.onDeadline = 0;
    wait.onSignal = -EINTR;
    call.kernel.scheduler.sleep(call.thread, wait);
    return std::nullopt;
}

Result
sysNanosleep(Call &call)
{
    return sleepUntil(call, readDeadline(call, 0, false), 1);
}

Result
sysClockNanosleep(Call &call)
{
    const bool absolute = call.integer(1) & TIMER_ABSTIME;
    return sleepUntil(call, readDeadline(call, 2, absolute), 3);
}

/** In the order in which they began to wait. */
std::vector<Thread *>
waitersOn(Scheduler &scheduler, Addr futex, std::uint32_t bitset)
{
    std::vector<Thread *> waiters;
    for (Thread &thread : scheduler.threads) {
        if (thread.state == Thread::Waiting && thread.wait.futex == futex &&
            (thread.wait.bitset & bitset))
            waiters.push_back(&thread);
    }
    std::sort(waiters.begin(), waiters.end(), [](Thread *a, Thread *b) {
        return a->wait.ticket < b->wait.ticket;
    });
    return waiters;
}

Result
waitOnFutex(Call &call, std::uint32_t bitset, bool absolute)
{
    const Deadline deadline =
        call.args[3] ? readDeadline(call, 3, absolute) : Deadline{};
    if (deadline.error)
        return deadline.error;
    const auto value = call.user.read<std::int32_t>(call.pointer(0));
    if (!value)
        return -EFAULT;
    if (*value != call.integer(2))
        return -EAGAIN;
    call.kernel.scheduler.sleep(
        call.thread, {call.pointer(0).address(), bitset, 0, deadline.tick,
                      -ETIMEDOUT, -EINTR, !deadline.tick});
    return std::nullopt;
}

Result
sysFutex(Call &call)
{
    const model::Pointer word = call.pointer(0);
    if (word.bits() % 4 != 0)
        return -EINVAL;
    if (word.hasTopByte() &&
        !(call.thread.id.taggedAddrCtrl & abi::PrTaggedAddrEnable))
        return -EFAULT;

    Scheduler &scheduler = call.kernel.scheduler;
    const int operation = call.integer(1) & FUTEX_CMD_MASK;
    switch (operation) {
    case FUTEX_WAIT:
        return waitOnFutex(call, FUTEX_BITSET_MATCH_ANY, false);
    case FUTEX_WAIT_BITSET:
        return call.integer(5) ? waitOnFutex(call, call.integer(5), true)
                               : -EINVAL;
    case FUTEX_WAKE:
        return wakeFutex(scheduler, word.address(), call.integer(2));
    case FUTEX_WAKE_BITSET:
        return wakeFutex(scheduler, word.address(), call.integer(2),
                         call.integer(5));
    default:
        warn_once("Futex operation %d is not emulated.", operation);
        return -ENOSYS;
    }
}

} // namespace

int
wakeFutex(Scheduler &scheduler, Addr futex, int count, std::uint32_t bitset)
{
    int woken = 0;
    for (Thread *waiter : waitersOn(scheduler, futex, bitset)) {
        scheduler.wake(*waiter, 0);
        if (++woken >= count)
            break;
    }
    return woken;
}

CallTable
waitCalls()
{
    return {
        {98, {"futex", sysFutex}},
        {101, {"nanosleep", sysNanosleep}},
        {113, {"clock_gettime", sysClockGettime}},
        {114, {"clock_getres", sysClockGetres}},
        {115, {"clock_nanosleep", sysClockNanosleep}},
    };
}

} // namespace gem5::mte
