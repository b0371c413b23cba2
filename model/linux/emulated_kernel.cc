#include "model/linux/emulated_kernel.hh"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "model/linux/call_numbers.hh"

namespace mtesim::model
{

EmulatedKernel::EmulatedKernel(const Settings &settings,
                               const Options &options)
    : settings(settings), cpus(options.cpus), stackMode(options.stackMode),
      paths(options.names), record(paths, options.inputLog),
      runQueue(cpus, std::int64_t{1000} * settings.count("kernel.slice_us")),
      proposals(settings), seed(options.seed)
{
    limits[RLIMIT_STACK].soft = abi::StackBytes;
    limits[RLIMIT_CORE].soft = 0;
    limits[RLIMIT_NICE] = limits[RLIMIT_RTPRIO] = {0, 0};
}

void
EmulatedKernel::warnOnce(const std::string &message)
{
    if (warnings.insert(message).second)
        printWarning(message);
}

int
EmulatedKernel::refuse(std::uint64_t number, int error,
                       const std::string &what)
{
    record.noteRefusal(number);
    warnOnce("system call " + sys::nameOf(number) +
             (what.empty() ? "" : ": " + what) +
             " is not emulated, and gives " + strerrorname_np(error) +
             "; --kernel boots Linux, which has it");
    return -error;
}

void
EmulatedKernel::noteResult(std::uint64_t number, std::int64_t result)
{
    // The C library always tries these calls, and works without them.
    const bool optional = number == sys::set_robust_list ||
                          number == sys::rseq || number == sys::clone3 ||
                          number == sys::statx || number == sys::faccessat2;
    if (result == -ENOSYS && !optional && !record.hasRefused(number))
        refuse(number, ENOSYS);
    if (number == sys::mmap && result == -ENOMEM)
        record.noteRefusal(number);
    if (number == sys::write || number == sys::writev)
        takeWrittenNames();
}

int
EmulatedKernel::openNameFile(const Task &task)
{
    // Far above the guest's descriptors, which in one engine are the host's.
    constexpr int FirstOwnDescriptor = 900;
    const int fd = memfd_create("comm", 0);
    if (fd < 0)
        return -errno;
    nameFiles.emplace(task.tid, fcntl(fd, F_DUPFD, FirstOwnDescriptor));
    return fd;
}

void
EmulatedKernel::takeWrittenNames()
{
    for (auto file = nameFiles.begin(); file != nameFiles.end();) {
        auto name = decltype(Task::name){};
        if (pread(file->second, name.data(), name.size() - 1, 0) == 0) {
            ++file;
            continue;
        }
        if (Task *task = runQueue.find(file->first))
            task->name = name;
        close(file->second);
        file = nameFiles.erase(file);
    }
}

void
EmulatedKernel::assignIdentity(Task &task, ThreadState &mte)
{
    if (threadsCreated == 0)
        std::filesystem::path(paths.executable())
            .filename()
            .string()
            .copy(task.name.data(), task.name.size() - 1);
    task.tid = abi::ProcessId + threadsCreated;
    mte.randomStream = randomNumber(seed, threadsCreated++);
    mte.randomsUsed = 0;
    runQueue.add(task);
}

} // namespace mtesim::model
