#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <filesystem>

#include "se/calls.hh"

/** @file System calls that take or give a path: see model/guest_paths.hh. */

namespace gem5::mte
{

namespace
{

int
hostDirectory(const Call &call, int index)
{
    return call.integer(index) == AT_FDCWD
               ? AT_FDCWD
               : hostDescriptor(call.kernel.process, call.integer(index));
}

Result
zeroOrErrno(int result)
{
    return result == 0 ? 0 : -errno;
}

/** A call of a directory, a path and a mode or flags, as the host makes it. */
Handler
onPath(const char *name, int (*host_call)(int, const char *, int))
{
    return {name, [host_call](Call &call) -> Result {
                const auto file = hostPath(call);
                if (!file)
                    return -EFAULT;
                return zeroOrErrno(host_call(
                    file->directory, file->path.c_str(), call.integer(2)));
            }};
}

Result
sysRenameat(Call &call)
{
    const auto from = hostPath(call, 0), to = hostPath(call, 2);
    if (!from || !to)
        return -EFAULT;
    return zeroOrErrno(renameat(from->directory, from->path.c_str(),
                                to->directory, to->path.c_str()));
}

Result
sysChdir(Call &call)
{
    const auto path = call.user.readString(call.pointer(0));
    if (!path)
        return -EFAULT;
    if (chdir(call.kernel.paths.mounted(*path).value_or(*path).c_str()) != 0)
        return -errno;
    std::error_code error;
    Process &process = call.kernel.process;
    process.tgtCwd = process.hostCwd = std::filesystem::current_path(error);
    return -error.value();
}

Result
sysGetcwd(Call &call)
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

Result
sysReadlinkat(Call &call)
{
    const auto path = call.user.readString(call.pointer(1));
    const auto link = hostPath(call);
    if (!path || !link)
        return -EFAULT;
    if (call.integer(3) <= 0)
        return -EINVAL;
    auto target = call.kernel.paths.linkTarget(*path);
    if (!target) {
        std::array<char, PATH_MAX + 1> text{};
        if (readlinkat(link->directory, link->path.c_str(), text.data(),
                       PATH_MAX) < 0)
            return -errno;
        target = text.data();
    }
    const int size = std::min<int>(target->size(), call.integer(3));
    return call.user.write(call.pointer(2), target->data(), size) ? size
                                                                  : -EFAULT;
}

std::optional<std::string>
relocate(const model::GuestPaths &paths, const std::string &path)
{
    const auto mounted = paths.mounted(path);
    return mounted ? mounted : paths.inSysroot(path);
}

} // namespace

std::optional<std::string>
relocated(const Call &call)
{
    return relocate(call.kernel.paths,
                    call.user.readString(call.pointer(1)).value_or(""));
}

std::optional<HostPath>
hostPath(const Call &call, int index)
{
    const auto path = call.user.readString(call.pointer(index + 1));
    if (!path)
        return std::nullopt;
    if (const auto elsewhere = relocate(call.kernel.paths, *path))
        return HostPath{AT_FDCWD, *elsewhere};
    const int directory = hostDirectory(call, index);
    const bool redirect =
        !path->empty() && (directory == AT_FDCWD || path->front() == '/');
    return HostPath{directory,
                    redirect ? call.kernel.process.checkPathRedirect(*path)
                             : *path};
}

void
notePath(const Call &call, std::uint64_t number)
{
    if (!model::GuestRecord::readsFiles(number))
        return;
    if (const auto path = call.user.readString(call.pointer(1)))
        call.kernel.record.notePath(
            {number, hostDirectory(call, 0), *path, call.integer(2)});
}

CallTable
pathCalls()
{
    return {
        {17, {"getcwd", sysGetcwd}},
        {34, onPath("mkdirat",
                    [](int directory, const char *path, int mode) {
                        return mkdirat(directory, path, mode);
                    })},
        {35, onPath("unlinkat", unlinkat)},
        {38, {"renameat", sysRenameat}},
        {48, onPath("faccessat",
                    [](int directory, const char *path, int mode) {
                        return faccessat(directory, path, mode, 0);
                    })},
        {49, {"chdir", sysChdir}},
        {53, onPath("fchmodat",
                    [](int directory, const char *path, int mode) {
                        return fchmodat(directory, path, mode, 0);
                    })},
        {78, {"readlinkat", sysReadlinkat}},
    };
}

} // namespace gem5::mte
