#pragma once

#include <cstdint>

#include "model/arch/access.hh"
#include "model/arch/tag_arithmetic.hh"

namespace mtesim::model
{

enum class Mode : std::uint8_t
{
    None,
    Sync,
    Async,
    Asymm,
};

/** What a mismatch would lead to. */
enum class Reporting : std::uint8_t
{
    None,
    Sync,
    Async,
};

constexpr Reporting
reportingIn(Mode mode, AccessKind kind)
{
    switch (mode) {
    case Mode::Sync:
        return Reporting::Sync;
    case Mode::Async:
        return Reporting::Async;
    case Mode::Asymm: // An atomic counts as a read.
        return kind == AccessKind::Store ? Reporting::Async : Reporting::Sync;
    default:
        return Reporting::None;
    }
}

/** PSTATE.TCO, as MRS, MSR and a signal frame give it. */
constexpr std::uint64_t PstateTco = 1ULL << 25;

/** A thread's architectural MTE state. The defaults are a new process's. */
struct ThreadState
{
    Mode mode = Mode::None;
    TagSet excluded = AllTags;
    /** PSTATE.TCO */
    bool checksOverridden = false;
    /** TFSRE0_EL1.TF0 */
    bool asyncFaultPending = false;

    /** IRG's generator: see randomNumber(). */
    std::uint64_t randomStream = 0;
    std::uint64_t randomsUsed = 0;

    /** Whether the architecture calls this access checked, in any mode. */
    bool checks(const Access &access) const
    {
        return access.checkedForm && !checksOverridden &&
               access.onTaggedPage();
    }

    Reporting reporting(const Access &access) const
    {
        return checks(access) ? reportingIn(mode, access.kind)
                              : Reporting::None;
    }
};

} // namespace mtesim::model
