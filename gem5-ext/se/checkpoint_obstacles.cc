#include "se/checkpoint_obstacles.hh"

#include <fcntl.h>

#include <set>

#include "sim/fd_array.hh"

namespace gem5::mte
{

namespace
{

constexpr int FirstFile = 3;

/** An unlisted call prevents a checkpoint, which is the safe default. */
bool
selfContained(std::uint64_t number)
{
    // clang-format off
    static const std::set<std::uint64_t> numbers{
        sys::brk, sys::munmap, sys::mremap, sys::mprotect, sys::msync,
        sys::mlock, sys::munlock, sys::mincore, sys::madvise, sys::kill,
        sys::tkill, sys::tgkill, sys::sigaltstack, sys::rt_sigaction,
        sys::rt_sigprocmask, sys::rt_sigpending, sys::rt_sigreturn, sys::exit,
        sys::exit_group, sys::set_tid_address, sys::sched_getaffinity,
        sys::prctl, sys::gettid, sys::clone, sys::sched_setaffinity,
        sys::sched_yield, sys::set_robust_list, sys::rseq, sys::clone3,
        sys::futex, sys::nanosleep, sys::clock_gettime, sys::clock_getres,
        sys::clock_nanosleep, sys::getrandom, sys::ioctl, sys::times,
        sys::uname, sys::getrlimit, sys::getrusage, sys::getcpu,
        sys::gettimeofday, sys::getpid, sys::getppid, sys::getuid,
        sys::geteuid, sys::getgid, sys::getegid, sys::sysinfo, sys::prlimit64,
    };
    // clang-format on
    return numbers.count(number) != 0;
}

/** Whether the file's contents come from the machine file, not the host. */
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
obstacleInCall(const Call &call)
{
    const std::uint64_t number = call.number;
    if (selfContained(number))
        return "";
    if (number == sys::mmap) {
        return unless((call.integer(3) & (MAP_ANONYMOUS | MAP_SHARED)) ==
                          MAP_ANONYMOUS,
                      "it maps a file or shared memory");
    }

    const int fd = call.integer(0);
    if (number == sys::write || number == sys::writev)
        return unless(fd != 0, "it writes to its input");
    if (number == sys::read || number == sys::readv)
        return unless(fd >= FirstFile, "it reads its input");
    if (number == sys::fstat)
        return unless(fd != 0, "it examines its input");
    if (number == sys::close)
        return unless(fd >= FirstFile, "it closes a standard descriptor");
    if (number != sys::openat && number != sys::readlinkat &&
        number != sys::newfstatat)
        return "it calls " + sys::nameOf(number);

    const std::string path =
        call.user.readString(call.pointer(1)).value_or("");
    if (number == sys::readlinkat)
        return unless(path == "/proc/self/exe", "it examines " + path);
    if (number == sys::newfstatat) {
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
