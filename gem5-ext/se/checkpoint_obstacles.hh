#pragma once

#include <string>

#include "se/calls.hh"

/**
 * @file
 * When a fast-forwarded process may be saved, and used in place of running the
 * program again. Each function gives the obstacle, or an empty string.
 */

namespace gem5::mte
{

/** Whether a call's effects and result depend on the guest's state alone. */
bool isSelfContained(const Call &call);

/**
 * Keep a call on the way to a checkpoint from changing the host, and note in
 * `Kernel::needs` what the call depends on. The call must not be made if there
 * is an obstacle.
 */
std::string confineCall(const Call &call);

/** Why a run that makes this call on the host cannot stand for a later run. */
std::string obstacleToReuse(const Call &call);

/** Why the process cannot be saved now. */
std::string obstacleToSaving(Kernel &kernel);

} // namespace gem5::mte
