#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "se/calls.hh"

/** @file System calls that move bytes to or from the program's buffers. */

namespace gem5::mte
{

namespace
{

/** A call may move fewer bytes than it was asked to. */
constexpr Addr LargestTransfer = 64 << 20;

struct Transfer
{
    Intent intent;
    std::vector<abi::Iovec> buffers;
    std::optional<off_t> offset{};
};

/** Cut the buffers short at the first byte that is out of reach. */
Addr
trim(const model::UserMemory &user, Transfer &transfer, Addr limit)
{
    Addr total = 0;
    for (abi::Iovec &buffer : transfer.buffers) {
        const Addr wanted = buffer.size;
        buffer.size = user.accessible(
            buffer.base, std::min(wanted, limit - total), transfer.intent);
        total += buffer.size;
        if (buffer.size < wanted)
            limit = total;
    }
    return total;
}

bool
wouldBlock(int fd, Intent intent)
{
    pollfd query{fd, short(intent == Intent::Write ? POLLIN : POLLOUT), 0};
    return poll(&query, 1, 0) == 0 && !(fcntl(fd, F_GETFL) & O_NONBLOCK);
}

std::int64_t
receive(Call &call, int fd, const Transfer &transfer, std::vector<char> &data)
{
    const ssize_t count =
        transfer.offset ? pread(fd, data.data(), data.size(), *transfer.offset)
                        : call.kernel.streams.read(fd, data);
    if (count < 0)
        return -errno;

    Addr done = 0;
    for (const abi::Iovec &buffer : transfer.buffers) {
        const Addr chunk = std::min<Addr>(buffer.size, count - done);
        call.user.write(buffer.base, data.data() + done, chunk);
        done += chunk;
    }
    return count;
}

std::int64_t
send(Call &call, int fd, const Transfer &transfer, std::vector<char> &data)
{
    Addr done = 0;
    for (const abi::Iovec &buffer : transfer.buffers) {
        call.user.read(buffer.base, data.data() + done, buffer.size);
        done += buffer.size;
    }
    // On the way to a checkpoint, a standard stream's bytes are only logged.
    const auto stream = call.kernel.streams.streamOf(call.integer(0));
    ssize_t count = done;
    if (transfer.offset)
        count = pwrite(fd, data.data(), done, *transfer.offset);
    else if (!stream || !call.kernel.params.checkpointing)
        count = write(fd, data.data(), done);
    if (count >= 0) {
        data.resize(count);
        if (stream)
            call.kernel.streams.logOutput(*stream, data);
        if (fd == call.kernel.params.stdout_fd)
            call.kernel.record.noteOutput(data);
        return count;
    }
    const int error = errno;
    if (error == EPIPE)
        call.kernel.signalThread(call.thread, {SIGPIPE, SI_USER});
    return -error;
}

Result
perform(Call &call, Transfer transfer)
{
    const int fd = hostDescriptor(call.kernel.process, call.integer(0));
    if (fd < 0)
        return -EBADF;

    // Blocking the host would stop the thread at a pipe's other end as well,
    // so the call sleeps briefly in simulated time and is then restarted.
    const bool others = call.kernel.scheduler.liveThreads() > 1;
    if (others && !call.kernel.streams.readsLog(fd) &&
        wouldBlock(fd, transfer.intent)) {
        restartSoon(call);
        return std::nullopt;
    }
    const bool may_fill_pipe =
        others && transfer.intent == Intent::Read && isPipe(fd);

    const bool wanted =
        std::any_of(transfer.buffers.begin(), transfer.buffers.end(),
                    [](const abi::Iovec &buffer) { return buffer.size > 0; });
    std::vector<char> data(
        trim(call.user, transfer, may_fill_pipe ? PIPE_BUF : LargestTransfer));
    if (wanted && data.empty())
        return -EFAULT;
    return transfer.intent == Intent::Write ? receive(call, fd, transfer, data)
                                            : send(call, fd, transfer, data);
}

/** `intent` is what the kernel does to the buffer, so Write for read(). */
template <Intent intent>
Result
single(Call &call)
{
    return perform(call, {intent, {{call.pointer(1), call.args[2]}}});
}

template <Intent intent>
Result
positioned(Call &call)
{
    return perform(call,
                   {intent, {{call.pointer(1), call.args[2]}}, call.args[3]});
}

template <Intent intent>
Result
vectored(Call &call)
{
    if (call.args[2] > IOV_MAX)
        return -EINVAL;
    std::vector<abi::Iovec> buffers(call.args[2]);
    if (!call.user.read(call.pointer(1), buffers.data(),
                        buffers.size() * sizeof(abi::Iovec)))
        return -EFAULT;
    return perform(call, {intent, buffers});
}

} // namespace

bool
isPipe(int host_fd)
{
    struct stat status = {};
    return fstat(host_fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

CallTable
transferCalls()
{
    return {
        {sys::read, single<Intent::Write>},
        {sys::write, single<Intent::Read>},
        {sys::readv, vectored<Intent::Write>},
        {sys::writev, vectored<Intent::Read>},
        {sys::pread64, positioned<Intent::Write>},
        {sys::pwrite64, positioned<Intent::Read>},
    };
}

} // namespace gem5::mte
