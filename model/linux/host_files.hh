#pragma once

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <optional>
#include <utility>

/** @file Questions about a descriptor of the host's. */

namespace mtesim::model
{

/** A file's device and inode, which all its descriptors have in common. */
using FileIdentity = std::pair<dev_t, ino_t>;

/** None if the descriptor is not open. */
inline std::optional<FileIdentity>
identityOf(int fd)
{
    struct stat status{};
    if (fstat(fd, &status) != 0)
        return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

/** Whether the descriptor is of a regular file in tmpfs, such as a memfd. */
inline bool
isInTmpfs(int fd)
{
    struct stat file{};
    struct statfs system{};
    return fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
           fstatfs(fd, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

} // namespace mtesim::model
