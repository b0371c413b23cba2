#pragma once

#include "model/arch/access.hh"
#include "model/arch/thread_state.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** Why a load must wait for an older store. */
enum class ForwardingBlock : std::uint8_t
{
    None,
    TagStore,     ///< The store changes a tag that the load needs.
    TagsDiffer,   ///< The store's check says nothing about the load's.
    CheckedStore, ///< The core cannot forward from checked stores.
    Alias,        ///< Nor can it tell this address from such a store's.
};

/** Otherwise the load waits only for the store's data, as if it needed them.
 */
constexpr bool
lastsUntilDrained(ForwardingBlock block)
{
    return block != ForwardingBlock::Alias;
}

const char *nameOf(ForwardingBlock block);

/** What MTE forbids of store-to-load forwarding. */
class Forwarding
{
  public:
    explicit Forwarding(const Settings &settings);

    struct Side
    {
        const Access &access;
        /** See CheckCosts. */
        Reporting handling;
    };

    /** Judge a load against one older store that has yet to drain. */
    ForwardingBlock judge(const Side &load, const Side &store) const;

    /** A store can hinder a load only if they overlap in these bits. */
    Addr comparedBits() const { return aliasMask; }

    static bool overlaps(const Access &a, const Access &b);

    /** Whether a store has all that a load wants, making older ones moot. */
    static bool supplies(const Access &store, const Access &load);

    /** False if every load waits until the stores that it reads have drained.
     */
    bool enabled() const { return forwards; }

    /** Whether a load that is forwarded must also get its line, to commit. */
    bool readsLine(Reporting handling) const
    {
        return allReadLine || (checkedReadLine && handling != Reporting::None);
    }

  private:
    const bool forwards, allReadLine, checkedReadLine;
    const bool matchTags, acrossTagStores, fromCheckedStores;
    /** The address bits that are compared with a checked store's. */
    const Addr aliasMask;
};

} // namespace mtesim::model
