#pragma once

#include <string>

#include "se/calls.hh"

/**
 * @file
 * When a fast-forwarded process may be saved. A checkpoint holds none of the
 * host's state, so the program must not have depended on any.
 */

namespace gem5::mte
{

/**
 * Why no checkpoint can follow this call: the call would read or change
 * something on the host, which may differ in a later run. Empty if there is no
 * obstacle.
 */
std::string obstacleInCall(const Call &call);

/** Why the process cannot be saved now. Empty if there is no obstacle. */
std::string obstacleToSaving(Kernel &kernel);

} // namespace gem5::mte
