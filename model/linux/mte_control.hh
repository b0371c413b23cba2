#pragma once

#include <cstdint>

#include "model/linux/calls.hh"
#include "model/util/settings.hh"

/** @file How a program discovers MTE, and turns it on. */

namespace mtesim::model
{

/** The bits of AT_HWCAP2 that describe the machine's MTE. */
std::uint64_t mteCapabilities(const Settings &settings);

/** ID_AA64PFR1_EL1, as a program reads it. */
std::uint64_t mteFeatureRegister(const Settings &settings);

/**
 * prctl's PR_SET_TAGGED_ADDR_CTRL and PR_GET_TAGGED_ADDR_CTRL. Any other
 * option gives EINVAL.
 */
std::int64_t taggedAddressPrctl(const Call &call);

} // namespace mtesim::model
