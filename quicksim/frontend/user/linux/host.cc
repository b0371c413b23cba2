#include "quicksim/frontend/user/linux/host.hh"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <set>

namespace mtesim::quick::host
{

bool
isAsleep(pid_t tid)
{
    std::string status;
    std::getline(
        std::ifstream("/proc/self/task/" + std::to_string(tid) + "/stat"),
        status);
    // The state follows the name, which is in brackets. If it cannot be read,
    // a wrong yes costs only reproducibility, and a wrong no would hang.
    const std::size_t name_end = status.rfind(") ");
    return name_end == std::string::npos || status[name_end + 2] == 'S';
}

std::optional<FileIdentity>
identityOf(int fd)
{
    struct stat status{};
    if (fstat(fd, &status) != 0)
        return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

bool
isInMemory(int fd)
{
    struct stat file{};
    struct statfs system{};
    return fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
           fstatfs(fd, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

int
fileHolding(const std::string &text)
{
    const int fd = memfd_create("mtesim", 0);
    return fd < 0 || pwrite(fd, text.data(), text.size(), 0) < 0 ? -errno : fd;
}

void
warnOnce(const std::string &message)
{
    static std::set<std::string> said;
    if (said.insert(message).second)
        dprintf(STDERR_FILENO, "mtesim: %s\n", message.c_str());
}

} // namespace mtesim::quick::host
