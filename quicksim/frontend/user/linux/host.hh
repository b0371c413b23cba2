#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

/** @file What we ask of the host. The guest's descriptors are the host's. */

namespace mtesim::quick::host
{

/** Whether a thread of this process is waiting for something. */
bool isAsleep(pid_t tid);

using FileIdentity = std::pair<dev_t, ino_t>;
std::optional<FileIdentity> identityOf(int fd);

/** Whether a file is held in memory, as one must be to take tags. */
bool isInMemory(int fd);

/** @return A descriptor that reads as `text`, or an error number, negated. */
int fileHolding(const std::string &text);

/** Tell the user something, unless it has been said before. */
void warnOnce(const std::string &message);

} // namespace mtesim::quick::host
