#include <sys/prctl.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <vector>

#include "model/linux/features.hh"
#include "model/linux/mte_control.hh"
#include "model/linux/proposals_abi.h"

/**
 * @file
 * System calls by which a process learns about itself. The answers are the
 * same in every run, because they can change a program's cycles.
 */

namespace mtesim::model
{

namespace
{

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

/** The guest leads its own process group and session. */
CallResult
sysGetLeader(const Call &call)
{
    return taskNamed(call, 0) ? abi::ProcessId : -ESRCH;
}

CallResult
sysSetpgid(const Call &call)
{
    if (call.integer(1) < 0)
        return -EINVAL;
    return taskNamed(call, 0) ? -EPERM : -ESRCH;
}

CallResult
sysUname(const Call &call)
{
    const char names[6][65] = {"Linux",  "mtesim",  "6.12.0",
                               "#1 SMP", "aarch64", "(none)"};
    return zeroOrFault(call.user.write(call.pointer(0), names));
}

CallResult
sysSysinfo(const Call &call)
{
    const EmulatedKernel &kernel = call.kernel;
    struct sysinfo info = {};
    info.uptime = kernel.nanoseconds() / abi::Billion;
    info.totalram = Addr{kernel.settings.count("dram.size_mib")} << 20;
    info.freeram = info.totalram - kernel.peakPages() * PageBytes;
    info.procs = kernel.runQueue.tasks().size();
    info.mem_unit = 1;
    return zeroOrFault(call.user.write(call.pointer(0), info));
}

CallResult
setName(const Call &call)
{
    auto name = decltype(Task::name){};
    for (std::size_t i = 0; i + 1 < name.size(); ++i) {
        if (!call.user.read(call.pointer(1) + i, &name[i], 1))
            return -EFAULT;
        if (name[i] == '\0')
            break;
    }
    call.task.name = name;
    return 0;
}

/** Vectors have 128 bits, and Linux rounds a wanted length down to that. */
CallResult
vectorLength(const Call &call)
{
    constexpr std::uint64_t LengthBits = 0xffff, Longest = 8192;
    const std::uint64_t length = call.args[1] & LengthBits;
    const bool valid =
        call.integer(0) == PR_SVE_GET_VL ||
        (length > 0 && length <= Longest && length % VectorBytes == 0);
    return hasSve(call.kernel.settings) && valid ? int{VectorBytes} : -EINVAL;
}

CallResult
sysPrctl(const Call &call)
{
    switch (const int option = call.integer(0)) {
    case abi::PrSetTaggedAddrCtrl:
    case abi::PrGetTaggedAddrCtrl:
        return taggedAddressPrctl(call);
    case PR_MTE_GET_PROPOSALS:
        return call.kernel.proposals.get();
    case PR_MTE_SET_LOG:
        return call.kernel.proposals.setLog(call.user, call.pointer(1),
                                            call.args[2]);
    case PR_SET_NAME:
        return setName(call);
    case PR_GET_NAME:
        return zeroOrFault(call.user.write(call.pointer(1), call.task.name));
    case PR_SVE_SET_VL:
    case PR_SVE_GET_VL:
        return vectorLength(call);
    default:
        return call.kernel.refuse(call.number, EINVAL,
                                  "option " + std::to_string(option));
    }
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
    constexpr unsigned RandomAndInsecure = 6, KnownFlags = 7;
    const unsigned flags = call.integer(2);
    if (flags > KnownFlags || (flags & RandomAndInsecure) == RandomAndInsecure)
        return -EINVAL;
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
        {sys::getcwd, sysGetcwd},
        {sys::getpid, always<abi::ProcessId>},
        {sys::getppid, always<0>},
        {sys::getrandom, sysGetrandom},
        {sys::gettid, sysGettid},
        {sys::getpgid, sysGetLeader},
        {sys::getsid, sysGetLeader},
        {sys::prctl, sysPrctl},
        {sys::setpgid, sysSetpgid},
        {sys::setsid, always<-EPERM>},
        {sys::sysinfo, sysSysinfo},
        {sys::uname, sysUname},
        {sys::set_tid_address, sysSetTidAddress},
        // The C library always tries these calls, and works without them.
        {sys::clone3, always<-ENOSYS>},
        {sys::rseq, always<-ENOSYS>},
        {sys::set_robust_list, always<-ENOSYS>},
    };
}

} // namespace mtesim::model
