#pragma once

#include <array>
#include <cstdint>

#include "model/arch/thread_state.hh"
#include "model/linux/linux_abi.hh"
#include "model/util/settings.hh"

/** @file What Linux makes of MTE, for any engine that stands in for it. */

namespace mtesim::model
{

/** The bits of AT_HWCAP2 that describe the machine's MTE. */
std::uint64_t mteCapabilities(const Settings &settings);

/** ID_AA64PFR1_EL1, as a program reads it. */
std::uint64_t mteFeatureRegister(const Settings &settings);

/**
 * PR_SET_TAGGED_ADDR_CTRL and PR_GET_TAGGED_ADDR_CTRL, for a thread whose
 * last setting was `control`. @return What prctl does: a value, or -EINVAL.
 */
std::int64_t taggedAddressPrctl(const std::array<std::uint64_t, 6> &args,
                                std::uint64_t &control, ThreadState &thread,
                                const Settings &settings);

/**
 * Whether the kernel checks the tags of a buffer that it reads or writes. It
 * clears TCO for itself, whatever the thread has set.
 */
constexpr bool
kernelChecks(Mode mode, bool writes)
{
    return reportingIn(mode, writes ? AccessKind::Store : AccessKind::Load) ==
           Reporting::Sync;
}

/** A fault's si_addr, for a handler that was installed with `flags`. */
std::uint64_t signalAddress(Pointer pointer, bool tag_fault,
                            std::uint64_t flags);

} // namespace mtesim::model
