#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "quicksim/frontend/user/linux/calls.hh"

/**
 * @file
 * System calls that take or give a path (see model/guest_paths.hh), and the
 * files that describe the simulated process and its CPUs.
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
    case 5:  // setxattr
    case 6:  // lsetxattr
    case 8:  // getxattr
    case 9:  // lgetxattr
    case 11: // listxattr
    case 12: // llistxattr
    case 14: // removexattr
    case 15: // lremovexattr
    case 43: // statfs
    case 45: // truncate
    case 49: // chdir
        return 0b0001;
    case 27:  // inotify_add_watch
    case 33:  // mknodat
    case 34:  // mkdirat
    case 35:  // unlinkat
    case 48:  // faccessat
    case 53:  // fchmodat
    case 54:  // fchownat
    case 56:  // openat
    case 78:  // readlinkat
    case 79:  // newfstatat
    case 88:  // utimensat
    case 291: // statx
    case 437: // openat2
    case 439: // faccessat2
        return 0b0010;
    case 36: // symlinkat
        return 0b0101;
    case 37:  // linkat
    case 38:  // renameat
    case 276: // renameat2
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
beforeOpenat(Kernel &kernel, Thread &, SystemCall &call)
{
    call.mayBlock = true; // It may be a FIFO.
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
    const auto target = kernel.paths.linkTarget(call.path);
    if (!target || call.integer(3) <= 0)
        return;
    const std::int64_t size =
        std::min<std::int64_t>(target->size(), call.integer(3));
    call.result =
        kernel.memoryOf(thread).write(call.pointer(2), target->data(), size)
            ? size
            : -EFAULT;
}

void
getCwd(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const std::string folder = kernel.paths.workingFolder();
    const Addr size = folder.size() + 1;
    if (folder.empty())
        call.result = -ENOENT;
    else if (size > call.args[1])
        call.result = -ERANGE;
    else if (kernel.memoryOf(thread).write(call.pointer(0), folder.c_str(),
                                           size))
        call.result = size;
    else
        call.result = -EFAULT;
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
        const auto path = kernel.memoryOf(thread).readPath(call.pointer(i));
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

    // The emulator reads a path from the guest's memory.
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
        {17, {"getcwd", getCwd}},
        {34, {"mkdirat"}},
        {35, {"unlinkat"}},
        {48, {"faccessat"}},
        {49, {"chdir"}},
        {56, {"openat", beforeOpenat, afterOpenat}},
        {78, {"readlinkat", beforeReadlinkat}},
    };
}

} // namespace mtesim::quick
