#pragma once

#include "model/checks/checked_access.hh"
#include "model/checks/forwarding.hh"
#include "model/checks/stall.hh"

/** @file What a core and its CheckUnit tell each other. */

namespace mtesim::model
{

/** A store that is older than a load, and has yet to drain to the L1. */
struct OlderStore
{
    const CheckedAccess &store;
    /** When it had its data, or will have; or Never if that is not known. */
    Cycle dataReady;
    /** Whether the store queue can forward from this entry now. */
    bool canForward;
};

/** Why a load is being held. The core keeps this until the load is replayed.
 */
struct LoadHold
{
    /** Otherwise the load is waiting for the last store that it was shown. */
    bool forSlot = false;
    /** None if the load would wait for that store without MTE too. */
    ForwardingBlock block = ForwardingBlock::None;
    Addr paddr = 0;
    Stall stall;

    /** How long the hold outlasts the store's data, if it ends with that. */
    Cycle delay = 0;

    /**
     * When the load may issue again, given how far its store has got. That
     * cycle may have passed, and is Never if it is not yet known.
     */
    Cycle end(Cycle data_ready, bool drained, Cycle now) const
    {
        // An atomic has no data until it is written.
        if (lastsUntilDrained(block) || data_ready == Never)
            return drained ? now : Never;
        return data_ready + delay;
    }
};

/** What a load is to do next. */
struct LoadRoute
{
    /** The load must wait, for the reason in its LoadHold. */
    bool held = false;
    /** The store that forwards to the load. If null, the load reads the L1. */
    const CheckedAccess *supplier = nullptr;
};

/** The read of one line, to bring a store its tags. */
struct TagRead
{
    std::uint64_t seqNum;
    /** The store's first byte in this line. */
    Pointer pointer;
    Addr paddr;
    Stall stall{};
};

enum class TagReadOutcome : std::uint8_t
{
    Sent,
    NoSlot,
    NoPort,
    L1Blocked,
};

} // namespace mtesim::model
