#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <string>

#include "se/calls.hh"
#include "sim/fd_array.hh"

/** @file System calls on descriptors that gem5 lacks or gets wrong. */

namespace gem5::mte
{

namespace
{

/** Give a host descriptor to the guest, or close it if there is no room. */
int
install(Process &process, int host_fd, int fd, const char *name)
{
    if (host_fd < 0)
        return -errno;
    if (fd < 0) {
        close(host_fd);
        return fd;
    }
    process.fds->setFDEntry(
        fd, std::make_shared<FileFDEntry>(host_fd, fcntl(host_fd, F_GETFL),
                                          name, 0));
    return fd;
}

Result
sysPipe2(Call &call)
{
    Process &process = call.kernel.process;
    std::array<std::int32_t, 2> fds{freeDescriptor(process)};
    fds[1] = fds[0] < 0 ? fds[0] : freeDescriptor(process, fds[0] + 1);
    if (fds[1] < 0)
        return fds[1];
    if (!call.user.write(call.pointer(0), fds))
        return -EFAULT;
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), call.integer(1) & O_NONBLOCK) != 0)
        return -errno;
    install(process, ends[0], fds[0], "pipe");
    install(process, ends[1], fds[1], "pipe");
    return 0;
}

Result
sysMemfdCreate(Call &call)
{
    if (!call.user.readString(call.pointer(0)))
        return -EFAULT;
    Process &process = call.kernel.process;
    return install(process, memfd_create("guest", 0), freeDescriptor(process),
                   "memfd");
}

/** Copy descriptor `from` to the free `to`. A negative `to` is an error. */
int
duplicate(Process &process, int from, int to)
{
    if (to < 0)
        return to;
    const int host_fd = dup(hostDescriptor(process, from));
    if (host_fd < 0)
        return -errno;
    const auto copy =
        std::static_pointer_cast<HBFDEntry>((*process.fds)[from]->clone());
    copy->setSimFD(host_fd);
    process.fds->setFDEntry(to, copy);
    return to;
}

Result
sysDup(Call &call)
{
    Process &process = call.kernel.process;
    if (hostDescriptor(process, call.integer(0)) < 0)
        return -EBADF;
    return duplicate(process, call.integer(0), freeDescriptor(process));
}

Result
sysClose(Call &call)
{
    Kernel &kernel = call.kernel;
    if (hostDescriptor(kernel.process, call.integer(0)) < 0)
        return -EBADF;
    kernel.openTaggableFiles.erase(call.integer(0));
    return kernel.process.fds->closeFDEntry(call.integer(0)) ? -errno : 0;
}

Result
sysDup3(Call &call)
{
    Process &process = call.kernel.process;
    const int from = call.integer(0), to = call.integer(1);
    if (hostDescriptor(process, from) < 0 || to < 0 ||
        to >= process.fds->getSize())
        return -EBADF;
    if (from == to)
        return -EINVAL;
    process.fds->closeFDEntry(to);
    return duplicate(process, from, to);
}

Result
sysFcntl(Call &call)
{
    // The flags that have the same value on every Linux.
    constexpr int Portable = O_ACCMODE | O_APPEND | O_NONBLOCK;
    Process &process = call.kernel.process;
    const int fd = hostDescriptor(process, call.integer(0));
    if (fd < 0)
        return -EBADF;
    const auto entry = (*process.fds)[call.integer(0)];

    switch (call.integer(1)) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        if (call.integer(2) < 0)
            return -EINVAL;
        return duplicate(process, call.integer(0),
                         freeDescriptor(process, call.integer(2)));
    case F_GETFD:
        return entry->getCOE() ? FD_CLOEXEC : 0;
    case F_SETFD:
        entry->setCOE(call.integer(2) & FD_CLOEXEC);
        return 0;
    case F_GETFL:
        return fcntl(fd, F_GETFL) & Portable;
    case F_SETFL:
        return fcntl(fd, F_SETFL, call.integer(2) & Portable) ? -errno : 0;
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW: {
        auto lock = call.user.read<struct flock>(call.pointer(2));
        if (!lock)
            return -EFAULT;
        if (fcntl(fd, call.integer(1), &*lock) != 0)
            return -errno;
        return zeroOrFault(call.integer(1) != F_GETLK ||
                           call.user.write(call.pointer(2), *lock));
    }
    default:
        return -EINVAL;
    }
}

Result
writeStat(Call &call, int argument, const struct stat &host)
{
    abi::Stat guest{};
    const auto [device, inode] =
        call.kernel.privateFiles.identitySeen({host.st_dev, host.st_ino});
    guest.device = device;
    guest.inode = inode;
    guest.mode = host.st_mode;
    guest.links = host.st_nlink;
    guest.uid = host.st_uid;
    guest.gid = host.st_gid;
    guest.rdev = host.st_rdev;
    guest.size = host.st_size;
    guest.blockSize = abi::StatBlockSize;
    guest.blocks = host.st_blocks;
    guest.accessed = {host.st_atim.tv_sec, host.st_atim.tv_nsec};
    guest.modified = {host.st_mtim.tv_sec, host.st_mtim.tv_nsec};
    guest.changed = {host.st_ctim.tv_sec, host.st_ctim.tv_nsec};
    return zeroOrFault(call.user.write(call.pointer(argument), guest));
}

Result
sysFstat(Call &call)
{
    struct stat host = {};
    if (fstat(hostDescriptor(call.kernel.process, call.integer(0)), &host))
        return -errno;
    return writeStat(call, 1, host);
}

Result
sysNewfstatat(Call &call)
{
    const auto file = hostPath(call);
    if (!file)
        return -EFAULT;
    struct stat host = {};
    if (fstatat(file->directory, file->path.c_str(), &host, call.integer(3)))
        return -errno;
    return writeStat(call, 2, host);
}

Result
sysSync(Call &call)
{
    call.kernel.space.writeBackFiles();
    return fsync(hostDescriptor(call.kernel.process, call.integer(0))) ? -errno
                                                                       : 0;
}

} // namespace

int
hostDescriptor(Process &process, int fd)
{
    if (fd < 0 || fd >= process.fds->getSize())
        return -1;
    const auto entry =
        std::dynamic_pointer_cast<HBFDEntry>((*process.fds)[fd]);
    return entry ? entry->getSimFD() : -1;
}

int
openRelocated(Call &call, const std::string &path)
{
    constexpr int GuestDirectory = 040000;
    constexpr int Portable =
        O_ACCMODE | O_APPEND | O_TRUNC | O_CREAT | O_EXCL | O_NONBLOCK;
    const int flags = (call.integer(2) & Portable) |
                      (call.integer(2) & GuestDirectory ? O_DIRECTORY : 0);
    Process &process = call.kernel.process;
    return install(process, open(path.c_str(), flags, call.integer(3)),
                   freeDescriptor(process), path.c_str());
}

int
freeDescriptor(Process &process, int lowest)
{
    for (int fd = lowest; fd < process.fds->getSize(); ++fd) {
        if (!(*process.fds)[fd])
            return fd;
    }
    return -EMFILE;
}

CallTable
descriptorCalls()
{
    return {
        {sys::dup, sysDup},
        {sys::dup3, sysDup3},
        {sys::fcntl, sysFcntl},
        {sys::ioctl, [](Call &) { return -ENOTTY; }},
        {sys::close, sysClose},
        {sys::pipe2, sysPipe2},
        {sys::newfstatat, sysNewfstatat},
        {sys::fstat, sysFstat},
        {sys::fsync, sysSync},
        {sys::fdatasync, sysSync},
        {sys::memfd_create, sysMemfdCreate},
    };
}

} // namespace gem5::mte
