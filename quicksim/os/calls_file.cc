#include <algorithm>
#include <climits>
#include <fstream>
#include <vector>

#include "quicksim/os/calls.hh"

/**
 * @file
 * System calls that take buffers and paths, whose tags the kernel checks, and
 * the files that describe the simulated CPUs.
 */

namespace mtesim::quick
{

namespace
{

struct Iovec
{
    Pointer base;
    Addr size;
};

bool
isStream(const Kernel &kernel, int fd, int stream)
{
    return fd == stream && host::identityOf(fd) == kernel.streams.at(stream);
}

/** Whoever reads the run's output is not one of its threads. */
void
noteBlocking(const Kernel &kernel, SystemCall &call)
{
    call.mayBlock = !isStream(kernel, call.integer(0), 1) &&
                    !isStream(kernel, call.integer(0), 2);
}

/** Stop short of a mismatch, or fail if there is nothing before it. */
template <bool Writes>
void
checkBuffer(Kernel &kernel, Thread &thread, SystemCall &call)
{
    noteBlocking(kernel, call);
    call.hostArgs[2] =
        kernel.memoryOf(thread).reach(call.pointer(1), call.args[2], Writes);
    if (call.hostArgs[2] == 0 && call.args[2] != 0)
        call.result = -EFAULT;
}

template <bool Writes>
void
checkVectors(Kernel &kernel, Thread &thread, SystemCall &call)
{
    noteBlocking(kernel, call);
    const UserMemory memory = kernel.memoryOf(thread);
    Addr reached = 0;
    for (std::uint64_t i = 0; i < call.args[2] && call.args[2] <= IOV_MAX;
         ++i) {
        const auto part =
            memory.read<Iovec>(call.pointer(1) + i * sizeof(Iovec));
        if (!part ||
            memory.reach(part->base, part->size, Writes) < part->size) {
            call.hostArgs[2] = i;
            if (!part || reached == 0)
                call.result = -EFAULT;
            return;
        }
        reached += part->size;
    }
}

/** Keep what the program reads of its input, for its baseline to read too. */
void
logInput(Kernel &kernel, int fd, Iovec buffer)
{
    const std::string &log = kernel.context.settings.text("run.stdin_log");
    if (log.empty() || buffer.size == 0 || !isStream(kernel, fd, 0))
        return;
    std::vector<char> data(buffer.size);
    guest::read(buffer.base.address(), data.data(), data.size());
    std::ofstream(log, std::ios::app).write(data.data(), data.size());
}

void
afterRead(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result > 0)
        logInput(kernel, thread.call.integer(0),
                 {thread.call.pointer(1), static_cast<Addr>(result)});
}

void
afterReadv(Kernel &kernel, Thread &thread, std::int64_t result)
{
    for (Addr at = thread.call.pointer(1).address(); result > 0;
         at += sizeof(Iovec)) {
        Iovec part =
            guest::read<Iovec>(at).value_or(Iovec{Pointer(), ~Addr{0}});
        part.size = std::min<Addr>(part.size, result);
        logInput(kernel, thread.call.integer(0), part);
        result -= part.size;
    }
}

template <unsigned Argument>
void
checkPath(Kernel &kernel, Thread &thread, SystemCall &call)
{
    if (call.args[Argument] &&
        !kernel.memoryOf(thread).readPath(call.pointer(Argument)))
        call.result = -EFAULT;
}

std::optional<std::string>
describeCpus(const Kernel &kernel, const std::string &path)
{
    const std::string folder = "/sys/devices/system/cpu/";
    const std::size_t cpus = kernel.scheduler.threads.size();
    if (path == folder + "online" || path == folder + "possible")
        return cpus == 1 ? "0" : "0-" + std::to_string(cpus - 1);
    for (std::size_t cpu = 0; cpu < cpus; ++cpu) {
        if (path ==
            folder + "cpu" + std::to_string(cpu) + "/mte_tcf_preferred")
            return kernel.context.settings.text("mte.preferred_mode");
    }
    return std::nullopt;
}

void
beforeOpenat(Kernel &kernel, Thread &thread, SystemCall &call)
{
    call.mayBlock = true; // It may be a FIFO.
    const auto path = kernel.memoryOf(thread).readPath(call.pointer(1));
    if (!path)
        call.result = -EFAULT;
    else if (const auto text = describeCpus(kernel, *path))
        call.result = host::fileHolding(*text + "\n");
}

void
afterClose(Kernel &kernel, Thread &thread, std::int64_t)
{
    kernel.openSharedFiles.erase(thread.call.integer(0));
}

void
getRandom(Kernel &kernel, Thread &thread, SystemCall &call)
{
    constexpr Addr MostAtOnce = 1 << 25;
    const Addr size = std::min(call.args[1], MostAtOnce);
    std::vector<std::uint64_t> words(size / sizeof(std::uint64_t) + 1);
    for (std::uint64_t &word : words)
        word =
            model::randomNumber(~kernel.scheduler.seed, kernel.randomWords++);
    const bool written = size == 0 || kernel.memoryOf(thread).write(
                                          call.pointer(0), words.data(), size);
    call.result = written ? static_cast<std::int64_t>(size) : -EFAULT;
}

} // namespace

CallTable
fileCalls()
{
    return {
        {34, {"mkdirat", checkPath<1>}},
        {35, {"unlinkat", checkPath<1>}},
        {48, {"faccessat", checkPath<1>}},
        {49, {"chdir", checkPath<0>}},
        {56, {"openat", beforeOpenat}},
        {57, {"close", nullptr, afterClose}},
        {63, {"read", checkBuffer<true>, afterRead}},
        {64, {"write", checkBuffer<false>}},
        {65, {"readv", checkVectors<true>, afterReadv}},
        {66, {"writev", checkVectors<false>}},
        {67, {"pread64", checkBuffer<true>}},
        {68, {"pwrite64", checkBuffer<false>}},
        {78, {"readlinkat", checkPath<1>}},
        {79, {"newfstatat", checkPath<1>}},
        {278, {"getrandom", getRandom}},
    };
}

} // namespace mtesim::quick
