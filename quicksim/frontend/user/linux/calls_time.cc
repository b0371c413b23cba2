#include <linux/futex.h>

#include <climits>
#include <ctime>

#include "model/linux/guest_clock.hh"
#include "quicksim/frontend/user/linux/calls.hh"

/** @file System calls that tell the time, or wait: in simulated time. */

namespace mtesim::quick
{

namespace
{

using abi::Billion;

void
clockGettime(Kernel &kernel, Thread &thread, SystemCall &call)
{
    call.result = zeroOrFault(kernel.memoryOf(thread).write(
        call.pointer(1),
        model::clockReading(call.integer(0), kernel.nanoseconds())));
}

void
clockGetres(Kernel &kernel, Thread &thread, SystemCall &call)
{
    call.result = zeroOrFault(
        !call.args[1] ||
        kernel.memoryOf(thread).write(call.pointer(1), abi::Timespec{0, 1}));
}

std::array<std::int64_t, 2>
timeval(Kernel &kernel, int clock)
{
    const abi::Timespec now = model::clockReading(clock, kernel.nanoseconds());
    return {now.seconds, now.nanoseconds / 1000};
}

void
getTimeOfDay(Kernel &kernel, Thread &thread, SystemCall &call)
{
    call.result =
        zeroOrFault(!call.args[0] ||
                    kernel.memoryOf(thread).write(
                        call.pointer(0), timeval(kernel, CLOCK_REALTIME)));
}

void
getRusage(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const auto [seconds, microseconds] =
        timeval(kernel, CLOCK_PROCESS_CPUTIME_ID);
    const std::array<std::int64_t, 18> usage{seconds, microseconds};
    call.result =
        zeroOrFault(kernel.memoryOf(thread).write(call.pointer(1), usage));
}

void
getTimes(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const std::array<std::int64_t, 4> ticks{kernel.nanoseconds() /
                                            (Billion / 100)};
    const bool written =
        !call.args[0] || kernel.memoryOf(thread).write(call.pointer(0), ticks);
    call.result = written ? ticks[0] : -EFAULT;
}

/** @return Nothing if the call has been answered with an error. */
std::optional<Cycle>
readDeadline(Kernel &kernel, Thread &thread, unsigned argument, bool absolute)
{
    if (thread.interrupted)
        return thread.interrupted->deadline;
    const auto time = kernel.memoryOf(thread).read<abi::Timespec>(
        thread.call.pointer(argument));
    if (!time || !time->valid()) {
        thread.call.result = time ? -EINVAL : -EFAULT;
        return std::nullopt;
    }
    const auto due = model::deadlineOf(*time, absolute, kernel.nanoseconds());
    const std::uint64_t period = kernel.context.clock.periodPs;
    return due ? (*due * 1000 + period - 1) / period : Never;
}

void
sleepFor(Kernel &kernel, Thread &thread, unsigned argument, bool absolute)
{
    const auto deadline = readDeadline(kernel, thread, argument, absolute);
    if (!deadline)
        return;
    // If a signal ends the sleep, the program is told that none of it is left.
    if (thread.call.args[argument + 1] && !absolute)
        kernel.memoryOf(thread).write(thread.call.pointer(argument + 1),
                                      abi::Timespec{});
    kernel.scheduler.sleep(thread, {std::nullopt, 0, *deadline, 0});
}

void
nanosleep(Kernel &kernel, Thread &thread, SystemCall &)
{
    sleepFor(kernel, thread, 0, false);
}

void
clockNanosleep(Kernel &kernel, Thread &thread, SystemCall &call)
{
    sleepFor(kernel, thread, 2, call.integer(1) & TIMER_ABSTIME);
}

void
waitOnFutex(Kernel &kernel, Thread &thread, std::uint32_t bitset,
            bool absolute)
{
    SystemCall &call = thread.call;
    const auto deadline =
        call.args[3] ? readDeadline(kernel, thread, 3, absolute) : Never;
    if (!deadline)
        return;
    const auto value =
        kernel.memoryOf(thread).read<std::int32_t>(call.pointer(0));
    if (bitset && value == call.integer(2))
        kernel.scheduler.sleep(thread, {call.pointer(0).address(), bitset,
                                        *deadline, -ETIMEDOUT});
    else
        call.result = !bitset ? -EINVAL : value ? -EAGAIN : -EFAULT;
}

void
futex(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const Pointer word = call.pointer(0);
    const int operation = call.integer(1) & FUTEX_CMD_MASK;
    Scheduler &scheduler = kernel.scheduler;
    if (word.bits() % sizeof(std::int32_t) != 0) {
        call.result = -EINVAL;
    } else if (word.hasTopByte() &&
               !(thread.taggedAddrCtrl & abi::PrTaggedAddrEnable)) {
        call.result = -EFAULT;
    } else if (operation == FUTEX_WAIT) {
        waitOnFutex(kernel, thread, FUTEX_BITSET_MATCH_ANY, false);
    } else if (operation == FUTEX_WAIT_BITSET) {
        waitOnFutex(kernel, thread, call.integer(5), true);
    } else if (operation == FUTEX_WAKE) {
        call.result = scheduler.wakeFutex(word.address(), call.integer(2));
    } else if (operation == FUTEX_WAKE_BITSET) {
        call.result = scheduler.wakeFutex(word.address(), call.integer(2),
                                          call.integer(5));
    } else {
        host::warnOnce("futex operation " + std::to_string(operation) +
                       " is not emulated");
        call.result = -ENOSYS;
    }
}

} // namespace

CallTable
timeCalls()
{
    return {
        {98, {"futex", futex}},
        {101, {"nanosleep", nanosleep}},
        {113, {"clock_gettime", clockGettime}},
        {114, {"clock_getres", clockGetres}},
        {115, {"clock_nanosleep", clockNanosleep}},
        {153, {"times", getTimes}},
        {165, {"getrusage", getRusage}},
        {169, {"gettimeofday", getTimeOfDay}},
    };
}

} // namespace mtesim::quick
