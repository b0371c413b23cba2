#pragma once

#include <string>

#include "se/calls.hh"

namespace gem5::mte
{

/**
 * Why no checkpoint can follow this call: it would read or change something
 * on the host, which a later run might find otherwise. Empty if one can.
 */
std::string tieToHost(const Call &call, const std::string &name);

/** Why the process cannot be saved as it now is. Empty if it can. */
std::string obstacleToSaving(Kernel &kernel);

} // namespace gem5::mte
