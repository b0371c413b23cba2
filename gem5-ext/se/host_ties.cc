#include "se/host_ties.hh"

#include <fcntl.h>

#include <set>

#include "sim/fd_array.hh"

namespace gem5::mte
{

namespace
{

constexpr int FirstFile = 3;

/** Any other call is taken to be a tie, so a new one is safe by default. */
bool
selfContained(const std::string &name)
{
    static const std::set<std::string> names{"brk",
                                             "munmap",
                                             "mremap",
                                             "mprotect",
                                             "msync",
                                             "mlock",
                                             "munlock",
                                             "mincore",
                                             "madvise",
                                             "kill",
                                             "tkill",
                                             "tgkill",
                                             "sigaltstack",
                                             "rt_sigaction",
                                             "rt_sigprocmask",
                                             "rt_sigpending",
                                             "rt_sigreturn",
                                             "exit",
                                             "exit_group",
                                             "set_tid_address",
                                             "sched_getaffinity",
                                             "prctl",
                                             "gettid",
                                             "clone",
                                             "sched_setaffinity",
                                             "sched_yield",
                                             "set_robust_list",
                                             "rseq",
                                             "clone3",
                                             "futex",
                                             "nanosleep",
                                             "clock_gettime",
                                             "clock_getres",
                                             "clock_nanosleep",
                                             "getrandom",
                                             "ioctl",
                                             "times",
                                             "uname",
                                             "getrlimit",
                                             "getrusage",
                                             "getcpu",
                                             "gettimeofday",
                                             "getpid",
                                             "getppid",
                                             "getuid",
                                             "geteuid",
                                             "getgid",
                                             "getegid",
                                             "sysinfo",
                                             "prlimit64"};
    return names.count(name) != 0;
}

/** These files follow from the machine's keys. */
bool
describesCpu(const Kernel &kernel, const std::string &path)
{
    for (const Thread &thread : kernel.scheduler.threads) {
        if (path == csprintf("/sys/devices/system/cpu/cpu%d/mte_tcf_preferred",
                             thread.cpu))
            return true;
    }
    return false;
}

std::string
unless(bool harmless, const std::string &reason)
{
    return harmless ? "" : reason;
}

} // namespace

std::string
tieToHost(const Call &call, const std::string &name)
{
    if (selfContained(name))
        return "";
    if (name == "mmap") {
        return unless((call.integer(3) & (MAP_ANONYMOUS | MAP_SHARED)) ==
                          MAP_ANONYMOUS,
                      "it maps a file or shared memory");
    }

    const int fd = call.integer(0);
    if (name == "write" || name == "writev")
        return unless(fd != 0, "it writes to its input");
    if (name == "read" || name == "readv")
        return unless(fd >= FirstFile, "it reads its input");
    if (name == "fstat")
        return unless(fd != 0, "it examines its input");
    if (name == "close")
        return unless(fd >= FirstFile, "it closes a standard descriptor");
    if (name != "openat" && name != "readlinkat" && name != "newfstatat")
        return "it calls " + name;

    const std::string path =
        call.user.readString(call.pointer(1)).value_or("");
    if (name == "readlinkat")
        return unless(path == "/proc/self/exe", "it examines " + path);
    if (name == "newfstatat") {
        return unless(path.empty() && fd > 0,
                      "it examines " + (path.empty() ? "its input" : path));
    }
    return unless(describesCpu(call.kernel, path) &&
                      (call.integer(2) & ~O_CLOEXEC) == O_RDONLY,
                  "it opens " + path);
}

std::string
obstacleToSaving(Kernel &kernel)
{
    FDArray &fds = *kernel.process.fds;
    for (int fd = FirstFile; fd < fds.getSize(); ++fd) {
        if (fds[fd])
            return "it has a file open";
    }
    // Another machine's tag store may keep the top of memory for itself.
    return unless(kernel.frames.used() <=
                      kernel.process.system->memSize() / 8 * 7,
                  "it uses nearly all of memory");
}

} // namespace gem5::mte
