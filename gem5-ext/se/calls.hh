#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "se/kernel.hh"

namespace gem5::mte
{

/** A system call in progress. */
struct Call
{
    Kernel &kernel;
    Thread &thread;
    ThreadContext &tc;
    UserMemory user;
    std::array<std::uint64_t, 6> args;

    model::Pointer pointer(int index) const
    {
        return model::Pointer(args.at(index));
    }

    int integer(int index) const { return static_cast<int>(args.at(index)); }
};

/** A value for X0. None if the thread now waits, or has other registers. */
using Result = std::optional<std::int64_t>;

struct Handler
{
    const char *name;
    std::function<Result(Call &)> run;
};

/** By arm64 system call number. */
using CallTable = std::map<std::uint64_t, Handler>;

CallTable memoryCalls();
CallTable signalCalls();
CallTable threadCalls();
CallTable waitCalls();
CallTable transferCalls();
CallTable descriptorCalls();
CallTable pathCalls();
CallTable stockCalls();

/** Make the call that the thread's registers ask for. */
void dispatchCall(Kernel &kernel, Thread &thread, ThreadContext &tc);

/** The host's descriptor for one of the guest's, or -1. */
int hostDescriptor(Process &process, int fd);

/** A directory's host descriptor, and the host's name for a path from it. */
struct HostPath
{
    int directory;
    std::string path;
};

/** From argument `index`, a directory, and the next. None if that faults. */
std::optional<HostPath> hostPath(const Call &call, int index = 0);
/** The host's name for the path in argument 1, if it is not the guest's. */
std::optional<std::string> relocated(const Call &call);
/** openat, of such a file. */
int openRelocated(Call &call, const std::string &path);
/** Record the file that the call is about to open or examine, if any. */
void notePath(const Call &call, std::uint64_t number);

/** The lowest unused descriptor from `lowest` on, or -EMFILE. */
int freeDescriptor(Process &process, int lowest = 0);

/** Wake up to `count` of a futex's waiters. @return How many there were. */
int wakeFutex(Scheduler &scheduler, Addr futex, int count,
              std::uint32_t bitset = ~0U);

inline Result
zeroOrFault(bool copied)
{
    return copied ? 0 : -EFAULT;
}

} // namespace gem5::mte
