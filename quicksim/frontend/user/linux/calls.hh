#pragma once

#include <unordered_map>

#include "quicksim/frontend/user/linux/kernel.hh"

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
CallTable pathCalls();
CallTable idCalls();

/** Give the emulator the host's IDs for the guest's, or answer ESRCH. */
void translateIds(const Kernel &kernel, SystemCall &call);
/** Likewise for paths. `restoreStack` must follow the emulator's call. */
void translatePaths(Kernel &kernel, Thread &thread, SystemCall &call);
void restoreStack(const SystemCall &call);

/** Note it if a call that we do not follow has taken standard input. */
void checkForLostInput(Kernel &kernel, const SystemCall &call,
                       std::int64_t result);

/** A handler's `before`, for a call that may wait for another thread. */
inline void
mayBlock(Kernel &, Thread &, SystemCall &call)
{
    call.mayBlock = true;
}

/** Have the guest see another result than the emulator's. */
inline void
replaceResult(Thread &thread, std::int64_t result)
{
    thread.repair = {0, static_cast<std::uint64_t>(result), false};
}

constexpr std::uint64_t SysExit = 93, SysSigreturn = 139;

inline std::int64_t
zeroOrFault(bool succeeded)
{
    return succeeded ? 0 : -EFAULT;
}

} // namespace mtesim::quick
