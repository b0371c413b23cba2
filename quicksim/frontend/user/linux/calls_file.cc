#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "quicksim/frontend/user/linux/calls.hh"

/** @file System calls on descriptors, whose buffers' tags the kernel checks.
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

/** Follow what the program has read of its input, or written as output. */
template <bool Reads>
void
noteTransfer(Kernel &kernel, int fd, Iovec buffer)
{
    if (buffer.size == 0 || !(Reads ? kernel.record.copiesInput(fd)
                                    : isStream(kernel, fd, STDOUT_FILENO)))
        return;
    std::vector<char> data(buffer.size);
    guest::read(buffer.base.address(), data.data(), data.size());
    if (Reads)
        kernel.record.noteInput(data.data(), data.size());
    else
        kernel.record.noteOutput(data);
}

template <bool Reads>
void
afterBuffer(Kernel &kernel, Thread &thread, std::int64_t result)
{
    if (result > 0)
        noteTransfer<Reads>(
            kernel, thread.call.integer(0),
            {thread.call.pointer(1), static_cast<Addr>(result)});
}

template <bool Reads>
void
afterVectors(Kernel &kernel, Thread &thread, std::int64_t result)
{
    for (Addr at = thread.call.pointer(1).address(); result > 0;
         at += sizeof(Iovec)) {
        Iovec part =
            guest::read<Iovec>(at).value_or(Iovec{Pointer(), ~Addr{0}});
        part.size = std::min<Addr>(part.size, result);
        noteTransfer<Reads>(kernel, thread.call.integer(0), part);
        result -= part.size;
    }
}

/**
 * The C library buffers a terminal otherwise than a file. A run that is to be
 * compared with its baseline, which has no terminal, is told of a pipe.
 */
bool
isHiddenTerminal(const Kernel &kernel, int fd)
{
    return fd <= STDERR_FILENO &&
           kernel.context.settings.flag("run.hides_terminal") && isatty(fd);
}

void
beforeIoctl(Kernel &kernel, Thread &, SystemCall &call)
{
    call.mayBlock = true;
    if (isHiddenTerminal(kernel, call.integer(0)))
        call.result = -ENOTTY;
}

/** The C library sizes its buffers by st_blksize, so that is fixed. */
template <unsigned Argument>
void
afterStat(Kernel &kernel, Thread &thread, std::int64_t result)
{
    constexpr Addr Mode = 16, BlockSize = 56;
    const SystemCall &call = thread.call;
    if (result != 0)
        return;
    const Addr status = call.pointer(Argument).address();
    guest::write(status + BlockSize, std::int32_t{PageBytes});
    if (call.path.empty() && isHiddenTerminal(kernel, call.integer(0)))
        guest::write(status + Mode, std::uint32_t{S_IFIFO | 0600});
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

void
checkForLostInput(Kernel &kernel, const SystemCall &call, std::int64_t result)
{
    constexpr std::uint64_t Sendfile = 71, Vmsplice = 75, Splice = 76,
                            Tee = 77, Recvfrom = 207, Recvmsg = 212,
                            Preadv2 = 286;
    for (const std::uint64_t number :
         {Sendfile, Vmsplice, Splice, Tee, Recvfrom, Recvmsg, Preadv2}) {
        if (call.number == number && result > 0 &&
            kernel.record.copiesInput(call.integer(number == Sendfile)))
            kernel.record.loseInput();
    }
}

CallTable
fileCalls()
{
    return {
        {29, {"ioctl", beforeIoctl}},
        {57, {"close", nullptr, afterClose}},
        {63, {"read", checkBuffer<true>, afterBuffer<true>}},
        {64, {"write", checkBuffer<false>, afterBuffer<false>}},
        {65, {"readv", checkVectors<true>, afterVectors<true>}},
        {66, {"writev", checkVectors<false>, afterVectors<false>}},
        {67, {"pread64", checkBuffer<true>}},
        {68, {"pwrite64", checkBuffer<false>}},
        {79, {"newfstatat", nullptr, afterStat<2>}},
        {80, {"fstat", nullptr, afterStat<1>}},
        {278, {"getrandom", getRandom}},
    };
}

} // namespace mtesim::quick
