#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <vector>

#include "quicksim/frontend/user/linux/calls.hh"

/**
 * @file
 * System calls that take or give a path (see model/linux/guest_paths.hh), and
 * the files that describe the simulated process and its CPUs.
 */

namespace mtesim::quick
{

namespace
{

/** A bit for each argument of the call that is a path. */
unsigned
pathArguments(std::uint64_t number)
{
    switch (number) {
    case sys::setxattr:
    case sys::lsetxattr:
    case sys::getxattr:
    case sys::lgetxattr:
    case sys::listxattr:
    case sys::llistxattr:
    case sys::removexattr:
    case sys::lremovexattr:
    case sys::statfs:
    case sys::truncate:
    case sys::chdir:
        return 0b0001;
    case sys::inotify_add_watch:
    case sys::mknodat:
    case sys::mkdirat:
    case sys::unlinkat:
    case sys::faccessat:
    case sys::fchmodat:
    case sys::fchownat:
    case sys::openat:
    case sys::readlinkat:
    case sys::newfstatat:
    case sys::utimensat:
    case sys::statx:
    case sys::openat2:
    case sys::faccessat2:
        return 0b0010;
    case sys::symlinkat:
        return 0b0101;
    case sys::linkat:
    case sys::renameat:
    case sys::renameat2:
        return 0b1010;
    default:
        return 0;
    }
}

/** The host's name for /proc/self/task/ID/..., which has the guest's ID. */
std::optional<std::string>
inTaskFolder(const Kernel &kernel, const std::string &path)
{
    const std::string tasks = "/proc/self/task/";
    if (path.rfind(tasks, 0) != 0)
        return std::nullopt;
    char *rest = nullptr;
    const auto id = kernel.hostIdOf(
        static_cast<pid_t>(std::strtol(&path[tasks.size()], &rest, 10)));
    if (!id)
        return std::nullopt;
    return tasks + std::to_string(*id) + rest;
}

/** The contents of a sysfs file about the CPUs, if `path` names one. */
std::optional<std::string>
describeCpus(const Kernel &kernel, const std::string &path)
{
    const std::string folder = "/sys/devices/system/cpu/";
    const std::size_t cpus = kernel.cpus;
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
beforeOpenat(Kernel &kernel, Thread &, SystemCall &call)
{
    call.mayBlock = true; // The file may be a FIFO.
    if (const auto text = describeCpus(kernel, call.path))
        call.result = host::fileHolding(*text + "\n");
}

/** A line of /proc/self/maps, without the host's device, inode and path. */
std::string
withGuestPath(const Kernel &kernel, const std::string &line)
{
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos)
        return line;
    std::string range, permissions, offset;
    std::istringstream(line) >> range >> permissions >> offset;
    const std::string path = line.substr(slash);
    return range + " " + permissions + " " + offset + " 00:00 0 " +
           (path == kernel.context.settings.text("run.loaded_file")
                ? kernel.paths.executable()
                : kernel.paths.toGuest(path));
}

/** The emulator answers for /proc/self/maps with a file in memory. */
void
afterOpenat(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const std::string &path = thread.call.path;
    if (result < 0 ||
        kernel.paths.mounted(path).value_or(path) != "/proc/self/maps")
        return;
    const std::string file = "/proc/self/fd/" + std::to_string(result);
    std::string text;
    std::ifstream maps(file);
    for (std::string line; std::getline(maps, line);)
        text += withGuestPath(kernel, line) + "\n";
    std::ofstream(file) << text;
}

void
beforeReadlinkat(Kernel &kernel, Thread &thread, SystemCall &call)
{
    if (const auto target = kernel.paths.linkTarget(call.path)) {
        call.result = kernel.apply(thread, [&](const model::Call &shared) {
            return model::returnLinkTarget(shared, *target);
        });
    }
}

} // namespace

void
translatePaths(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const unsigned arguments = pathArguments(call.number);
    std::string translated;
    std::vector<std::pair<unsigned, Addr>> offsets;
    for (unsigned i = 0; arguments >> i != 0; ++i) {
        if (!(arguments >> i & 1) || !call.args[i])
            continue;
        const auto path = kernel.memoryOf(thread).readString(call.pointer(i));
        if (!path) {
            call.result = -EFAULT;
            return;
        }
        if (call.path.empty())
            call.path = *path;
        auto host = kernel.paths.mounted(*path);
        if (const auto task = inTaskFolder(kernel, host.value_or(*path)))
            host = task;
        if (host) {
            offsets.emplace_back(i, translated.size());
            translated += *host + '\0';
        }
    }
    if (model::GuestRecord::readsFiles(call.number))
        kernel.record.notePath(
            {call.number, call.integer(0), call.path, call.integer(2)});
    if (translated.empty())
        return;

    // QEMU reads paths from the guest's memory, so borrow the bytes below SP.
    call.displacedAt =
        Pointer(guest::reg(guest::Sp)).address() - translated.size();
    call.displaced.resize(translated.size());
    if (!guest::read(call.displacedAt, call.displaced.data(),
                     call.displaced.size())) {
        call.displaced.clear();
        call.result = -ENAMETOOLONG;
        return;
    }
    guest::write(call.displacedAt, translated.data(), translated.size());
    for (const auto &[argument, offset] : offsets)
        call.hostArgs[argument] = call.displacedAt + offset;
}

void
restoreStack(const SystemCall &call)
{
    if (!call.displaced.empty())
        guest::write(call.displacedAt, call.displaced.data(),
                     call.displaced.size());
}

CallTable
pathCalls()
{
    return {
        {sys::mkdirat, {}},
        {sys::unlinkat, {}},
        {sys::faccessat, {}},
        {sys::chdir, {}},
        {sys::openat, {beforeOpenat, afterOpenat}},
        {sys::readlinkat, {beforeReadlinkat}},
    };
}

} // namespace mtesim::quick
