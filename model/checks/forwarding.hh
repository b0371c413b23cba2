#pragma once

#include "model/arch/access.hh"
#include "model/arch/thread_state.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** Why MTE makes a load wait for an older store in the store queue. */
enum class ForwardingBlock : std::uint8_t
{
    None,
    /** The store changes an allocation tag that the load needs. */
    TagStore,
    /** The pointer tags differ, so the store's check does not cover the load.
     */
    TagsDiffer,
    /** The core cannot forward from a precisely checked store. */
    CheckedStore,
    /** The load's low address bits match those of a precisely checked store.
     */
    Alias,
    /** The store forwards, but only some cycles after it has its data. */
    Late,
    /** A plug-in's CheckRule forbids forwarding. */
    Rule,
};

/**
 * Whether the load waits until the store has been written to the L1. A load
 * that aliases the store, or is forwarded late, waits just for the store's
 * data.
 */
constexpr bool
lastsUntilDrained(ForwardingBlock block)
{
    return block != ForwardingBlock::Alias && block != ForwardingBlock::Late;
}

/** The blocking store, in words, for debug output. */
const char *nameOf(ForwardingBlock block);

/** The limits that MTE puts on store-to-load forwarding. */
class Forwarding
{
  public:
    explicit Forwarding(const Settings &settings);

    /** A load or a store, with the kind of check that the core gives it. */
    struct Side
    {
        const Access &access;
        Reporting handling;
    };

    /** Compare a load with one older store that has yet to drain. */
    ForwardingBlock judge(const Side &load, const Side &store) const;

    /** A store can block a load only if they overlap in these address bits. */
    Addr comparedBits() const { return aliasMask; }

    /** Whether two accesses have a byte in common. */
    static bool overlaps(const Access &a, const Access &b);

    /** Whether a store writes every byte that a load reads. */
    static bool supplies(const Access &store, const Access &load);

    /** False on a core with no store-to-load forwarding at all. */
    bool enabled() const { return forwards; }

    /** Whether a forwarded load must have its line in the L1 to commit. */
    bool readsLine(Reporting handling) const
    {
        return allReadLine || (checkedReadLine && handling != Reporting::None);
    }

    /** From a store's data until a load that it blocks this way may issue. */
    unsigned delayOf(ForwardingBlock block, Reporting store) const
    {
        if (block != ForwardingBlock::Late)
            return 0;
        return isFlawed(store) ? flawCycles : checkedLoadCycles;
    }

    /** How many loads that waited for stores issue a cycle; 0 for any. */
    const unsigned loadsPerCycle;

  private:
    bool isFlawed(Reporting store) const
    {
        return !fromCheckedStores && store == Reporting::Sync;
    }

    const unsigned flawCycles, checkedLoadCycles;
    const bool forwards, allReadLine, checkedReadLine;
    const bool matchTags, acrossTagStores, fromCheckedStores;
    /** No load passes a tag store to its bytes, so software needs no DMB. */
    const bool synchronisedTags;
    /** The address bits that a load compares with a checked store's. */
    const Addr aliasMask;
};

} // namespace mtesim::model
