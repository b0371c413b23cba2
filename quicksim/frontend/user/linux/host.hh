#pragma once

#include <sys/types.h>

#include <string>

/** @file What we ask of the host. The guest's descriptors are the host's. */

namespace mtesim::quick::host
{

/** Whether a thread of this process is blocked in the host kernel. */
bool isAsleep(pid_t tid);

/** @return A descriptor that reads as `text`, or an error number, negated. */
int fileHolding(const std::string &text);

} // namespace mtesim::quick::host
