#include <algorithm>
#include <vector>

#include "model/linux/calls.hh"

/**
 * @file
 * System calls by which a process learns about itself. The answers are the
 * same in every run, because they can change a program's cycles.
 */

namespace mtesim::model
{

namespace
{

template <int Value>
CallResult
always(const Call &)
{
    return Value;
}

CallResult
sysGettid(const Call &call)
{
    return call.task.tid;
}

CallResult
sysSetTidAddress(const Call &call)
{
    call.task.clearTid = call.pointer(0);
    return call.task.tid;
}

CallResult
sysSchedGetaffinity(const Call &call)
{
    std::vector<std::uint8_t> mask(alignUp(call.kernel.cpus, 64) / 8);
    if (call.args[1] < mask.size())
        return -EINVAL;
    for (unsigned cpu = 0; cpu < call.kernel.cpus; ++cpu)
        mask[cpu / 8] |= 1 << cpu % 8;
    if (!call.user.write(call.pointer(2), mask.data(), mask.size()))
        return -EFAULT;
    return mask.size();
}

CallResult
sysGetcpu(const Call &call)
{
    constexpr unsigned Node = 0;
    return zeroOrFault(
        (!call.args[0] || call.user.write(call.pointer(0), call.cpu)) &&
        (!call.args[1] || call.user.write(call.pointer(1), Node)));
}

CallResult
sysGetcwd(const Call &call)
{
    const std::string folder = call.kernel.paths.workingFolder();
    const Addr size = folder.size() + 1;
    if (folder.empty())
        return -ENOENT;
    if (size > call.args[1])
        return -ERANGE;
    if (!call.user.write(call.pointer(0), folder.c_str(), size))
        return -EFAULT;
    return size;
}

CallResult
sysGetrandom(const Call &call)
{
    // Linux, too, may return fewer bytes than were asked for.
    constexpr Addr MostAtOnce = 64 << 20;
    const Addr size = call.user.accessible(
        call.pointer(0), std::min(call.args[1], MostAtOnce), Intent::Write);
    if (size == 0 && call.args[1] != 0)
        return -EFAULT;
    std::vector<std::uint64_t> words(size / sizeof(std::uint64_t) + 1);
    for (std::uint64_t &word : words)
        word = call.kernel.random();
    if (!call.user.write(call.pointer(0), words.data(), size))
        return -EFAULT;
    return size;
}

} // namespace

SharedCalls
processCalls()
{
    return {
        {sys::getcpu, sysGetcpu},
        {sys::getcwd, sysGetcwd},
        {sys::getpid, always<abi::ProcessId>},
        {sys::getppid, always<0>},
        {sys::getrandom, sysGetrandom},
        {sys::gettid, sysGettid},
        {sys::sched_getaffinity, sysSchedGetaffinity},
        {sys::set_tid_address, sysSetTidAddress},
        // A thread has a CPU to itself, and every CPU is alike.
        {sys::sched_setaffinity, always<0>},
        {sys::sched_yield, always<0>},
        // The C library always tries these calls, and works without them.
        {sys::clone3, always<-ENOSYS>},
        {sys::rseq, always<-ENOSYS>},
        {sys::set_robust_list, always<-ENOSYS>},
    };
}

} // namespace mtesim::model
