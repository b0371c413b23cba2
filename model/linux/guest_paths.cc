#include "model/linux/guest_paths.hh"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "model/linux/linux_abi.hh"

namespace mtesim::model
{

namespace
{

/** What follows `folder` in `path`, if the path is in or is the folder. */
std::optional<std::string>
remainder(const std::string &path, const std::string &folder)
{
    if (folder.empty() || path.compare(0, folder.size(), folder) != 0 ||
        (path.size() > folder.size() && path[folder.size()] != '/'))
        return std::nullopt;
    return path.substr(folder.size());
}

/** Empty if the folder has been deleted, or the descriptor is not open. */
std::string
hostFolder(int directory)
{
    std::error_code ignored;
    return directory == AT_FDCWD
               ? std::filesystem::current_path(ignored)
               : std::filesystem::read_symlink(
                     "/proc/self/fd/" + std::to_string(directory), ignored);
}

} // namespace

GuestPaths::GuestPaths(const Names &names)
    : names(names), start(hostFolder(AT_FDCWD))
{
    for (const std::string &both : names.mounts) {
        const std::size_t equals = both.find('=');
        mount(both.substr(0, equals), both.substr(equals + 1));
    }
}

void
GuestPaths::mount(const std::string &guest, const std::string &host)
{
    mounts.push_back({guest, host});
}

std::optional<std::string>
GuestPaths::mounted(const std::string &path) const
{
    const Mount *deepest = nullptr;
    for (const Mount &mount : mounts) {
        if (remainder(path, mount.guest) &&
            (!deepest || mount.guest.size() > deepest->guest.size()))
            deepest = &mount;
    }
    if (!deepest)
        return std::nullopt;
    return deepest->host + path.substr(deepest->guest.size());
}

std::optional<std::string>
GuestPaths::inSysroot(const std::string &path) const
{
    if (names.sysroot.empty() || path.size() < 2 || path[0] != '/' ||
        access((names.sysroot + path).c_str(), F_OK) != 0)
        return std::nullopt;
    return names.sysroot + path;
}

std::vector<std::string>
GuestPaths::candidates(int directory, const std::string &path) const
{
    if (path.empty())
        return {};
    if (path[0] != '/')
        return {hostFolder(directory) + "/" + path};
    if (const auto host = mounted(path))
        return {*host};
    if (const auto host = inSysroot(path))
        return {*host};
    if (names.sysroot.empty())
        return {path};
    return {names.sysroot + path, path};
}

std::string
GuestPaths::toGuest(const std::string &host_path) const
{
    if (const auto rest = remainder(host_path, names.sysroot))
        return *rest;
    for (const Mount &mount : mounts) {
        if (const auto rest = remainder(host_path, mount.host))
            return mount.guest + *rest;
    }
    return host_path;
}

std::string
GuestPaths::workingFolder() const
{
    const std::string now = hostFolder(AT_FDCWD);
    const auto rest = remainder(now, start);
    return rest && !names.workingFolder.empty() ? names.workingFolder + *rest
                                                : now;
}

std::optional<std::string>
GuestPaths::linkTarget(const std::string &path) const
{
    std::string id = std::to_string(abi::ProcessId);
    if (path == "/proc/self")
        return id;
    for (const std::string &process : {std::string("self"), id}) {
        if (path == "/proc/" + process + "/exe")
            return names.executable;
        if (path == "/proc/" + process + "/cwd")
            return workingFolder();
    }
    return std::nullopt;
}

} // namespace mtesim::model
