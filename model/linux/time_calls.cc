#include <array>

#include "model/linux/calls.hh"
#include "model/linux/guest_clock.hh"

/** @file System calls that tell the time, which is simulated time. */

namespace mtesim::model
{

namespace
{

using Timeval = std::array<std::int64_t, 2>;

Timeval
timevalOf(const Call &call, int clock)
{
    const abi::Timespec now = clockReading(clock, call.kernel.nanoseconds());
    return {now.seconds, now.nanoseconds / 1000};
}

CallResult
sysClockGettime(const Call &call)
{
    return zeroOrFault(call.user.write(
        call.pointer(1),
        clockReading(call.integer(0), call.kernel.nanoseconds())));
}

CallResult
sysClockGetres(const Call &call)
{
    return zeroOrFault(!call.args[1] ||
                       call.user.write(call.pointer(1), abi::Timespec{0, 1}));
}

CallResult
sysGettimeofday(const Call &call)
{
    return zeroOrFault(
        !call.args[0] ||
        call.user.write(call.pointer(0), timevalOf(call, CLOCK_REALTIME)));
}

/** All the time is user time, and nothing else is counted. */
CallResult
sysGetrusage(const Call &call)
{
    const std::array<Timeval, 9> usage{
        timevalOf(call, CLOCK_PROCESS_CPUTIME_ID)};
    return zeroOrFault(call.user.write(call.pointer(1), usage));
}

CallResult
sysTimes(const Call &call)
{
    constexpr std::int64_t TickNanoseconds = abi::Billion / 100;
    const std::array<std::int64_t, 4> ticks{call.kernel.nanoseconds() /
                                            TickNanoseconds};
    if (call.args[0] && !call.user.write(call.pointer(0), ticks))
        return -EFAULT;
    return ticks[0];
}

} // namespace

SharedCalls
timeCalls()
{
    return {
        {sys::clock_getres, sysClockGetres},
        {sys::clock_gettime, sysClockGettime},
        {sys::getrusage, sysGetrusage},
        {sys::gettimeofday, sysGettimeofday},
        {sys::times, sysTimes},
    };
}

} // namespace mtesim::model
