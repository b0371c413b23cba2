#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "quicksim/frontend/user/linux/calls.hh"

/** @file System calls on descriptors. Their buffers' tags are checked. */

namespace mtesim::quick
{

namespace
{

using abi::Iovec;

bool
isStream(const Kernel &kernel, int fd, int stream)
{
    return fd == stream && model::identityOf(fd) == kernel.streams.at(stream);
}

/** A write to the run's own output never waits for a guest thread. */
void
noteBlocking(const Kernel &kernel, SystemCall &call)
{
    call.mayBlock = !isStream(kernel, call.integer(0), 1) &&
                    !isStream(kernel, call.integer(0), 2);
}

/** End the transfer before a mismatch. EFAULT if nothing is left. */
template <Intent Use>
void
checkBuffer(Kernel &kernel, Thread &thread, SystemCall &call)
{
    noteBlocking(kernel, call);
    call.hostArgs[2] =
        kernel.memoryOf(thread).accessible(call.pointer(1), call.args[2], Use);
    if (call.hostArgs[2] == 0 && call.args[2] != 0)
        call.result = -EFAULT;
}

template <Intent Use>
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
        if (!part || memory.accessible(part->base, part->size, Use) <
                         std::min(part->size, UserMemory::LargestAccess)) {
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
 * The C library buffers a terminal differently from a file. A run that is to
 * be compared with its baseline, which has no terminal, is therefore told that
 * its terminal is a pipe.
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

/** Keep the host's block size, and a hidden terminal, out of a stat. */
template <unsigned Argument>
void
afterStat(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const SystemCall &call = thread.call;
    if (result != 0)
        return;
    const Addr status = call.pointer(Argument).address();
    guest::write(status + offsetof(abi::Stat, blockSize), abi::StatBlockSize);
    if (call.path.empty() && isHiddenTerminal(kernel, call.integer(0)))
        guest::write(status + offsetof(abi::Stat, mode),
                     std::uint32_t{S_IFIFO | 0600});
}

void
afterClose(Kernel &kernel, Thread &thread, std::int64_t)
{
    kernel.openSharedFiles.erase(thread.call.integer(0));
}

} // namespace

void
checkForLostInput(Kernel &kernel, const SystemCall &call, std::int64_t result)
{
    for (const std::uint64_t number :
         {sys::sendfile, sys::vmsplice, sys::splice, sys::tee, sys::recvfrom,
          sys::recvmsg, sys::preadv2}) {
        if (call.number == number && result > 0 &&
            kernel.record.copiesInput(call.integer(number == sys::sendfile)))
            kernel.record.loseInput();
    }
}

CallTable
fileCalls()
{
    return {
        {sys::ioctl, {beforeIoctl}},
        {sys::close, {nullptr, afterClose}},
        {sys::read, {checkBuffer<Intent::Write>, afterBuffer<true>}},
        {sys::write, {checkBuffer<Intent::Read>, afterBuffer<false>}},
        {sys::readv, {checkVectors<Intent::Write>, afterVectors<true>}},
        {sys::writev, {checkVectors<Intent::Read>, afterVectors<false>}},
        {sys::pread64, {checkBuffer<Intent::Write>}},
        {sys::pwrite64, {checkBuffer<Intent::Read>}},
        {sys::newfstatat, {nullptr, afterStat<2>}},
        {sys::fstat, {nullptr, afterStat<1>}},
    };
}

} // namespace mtesim::quick
