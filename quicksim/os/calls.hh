#pragma once

#include <unordered_map>

#include "quicksim/os/kernel.hh"

namespace mtesim::quick
{

/** What we do about one system call. The emulator has the rest to itself. */
struct Handler
{
    const char *name;
    /** It may answer the call, put the thread to sleep, or change `hostArgs`.
     */
    void (*before)(Kernel &, Thread &, SystemCall &) = nullptr;
    /** Called with what the emulator made of a call that was not answered. */
    void (*after)(Kernel &, Thread &, std::int64_t result) = nullptr;
};

using CallTable = std::unordered_map<std::uint64_t, Handler>;

CallTable memoryCalls();
CallTable threadCalls();
CallTable timeCalls();
CallTable fileCalls();

constexpr std::uint64_t SysExit = 93, SysSigreturn = 139;

inline std::int64_t
zeroOrFault(bool succeeded)
{
    return succeeded ? 0 : -EFAULT;
}

} // namespace mtesim::quick
