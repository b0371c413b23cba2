#pragma once

#include <cstdint>

#include "model/arch/access.hh"
#include "model/arch/thread_state.hh"
#include "model/util/time.hh"

namespace mtesim::model
{

/**
 * An access in a core's pipeline, from when its address is known until it
 * commits. Each core keeps one in its own LSQ entry, and reports the entry's
 * progress to CheckUnit. IRG has one too, with only `access.tagOp` set.
 */
struct CheckedAccess
{
    Access access;
    /** The instruction's sequence number in its core. */
    std::uint64_t seqNum = 0;
    Addr pc = 0;
    /** The kind of check that the core spends time on: see CheckCosts. */
    Reporting handling = Reporting::None;

    /** A store that takes the core's path for precisely checked stores. */
    bool onCheckPath = false;
    /** A store that is reading its tags, to be checked before it commits. */
    bool awaitsCheck = false;
    /** How many lines and translations must still arrive before it commits. */
    std::uint16_t awaited = 0;

    /** When it executed, which is when it joins the queue for a rate limit. */
    Cycle executed = 0;
    /** When the last of the awaited lines arrived. */
    Cycle tagsArrived = 0;
    /** When a store's tag read missed in the L1, if it did. */
    Cycle tagsMissed = Never;

    bool checked() const { return handling != Reporting::None; }

    /** Whether it is a tag instruction, or touches a tagged page. */
    bool involvesTags() const { return access.onTaggedPage() || access.tagOp; }

    /** One of the awaited lines or translations has arrived. */
    void noteArrival(Cycle cycle)
    {
        --awaited;
        tagsArrived = cycle;
    }
};

} // namespace mtesim::model
