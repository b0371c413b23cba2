#pragma once

#include <memory>
#include <vector>

#include "model/checks/access_rates.hh"
#include "model/checks/check_events.hh"
#include "model/checks/check_rule.hh"
#include "model/checks/check_slots.hh"
#include "model/checks/read_ports.hh"
#include "model/checks/store_check.hh"
#include "model/checks/tag_op_rates.hh"
#include "model/util/trace.hh"

namespace mtesim::model
{

/**
 * The life of a checked access in one core: the order in which the policies
 * are asked, and the counting of every wait. O3, Minor and the quick core
 * each report events here, and are told how long to hold an instruction.
 *
 *     store: storeAddressKnown -> sendTagRead -> (line arrives) -> atHead
 *     load:  issueLoad -> reads the L1, or is forwarded         -> atHead
 *               ^   |
 *               |   v
 *        held, for an older store or a check slot
 *
 * Tag values are no concern of this class: TagChecker compares them.
 */
class CheckUnit
{
  public:
    struct Params
    {
        const Settings &settings;
        Counters &counters;
        const Trace &trace;
        unsigned core;
        /** The core's LSQ itself replays a load that a store partly covers. */
        bool replaysPartialOverlaps = false;
    };

    explicit CheckUnit(const Params &params);

    /** @name Stores
     * @{ */

    /** Whether stores that are handled this way are checked before commit. */
    bool checksBeforeCommit(Reporting handling) const
    {
        return storeCheck.applies(handling);
    }

    /**
     * A store's address is known. Calls `queue(TagRead)` for each line whose
     * tags the store needs. The core offers those reads to sendTagRead() in
     * order, and calls `store.noteArrival()` as each is answered.
     */
    template <typename Queue>
    void storeAddressKnown(CheckedAccess &store, Queue queue);

    /**
     * Send a tag read if it can have a check slot and a read port. Call this
     * after the cycle's loads. `send()` returns false if the L1 is blocked.
     */
    template <typename Send>
    TagReadOutcome sendTagRead(TagRead &read, Cycle now, Send send);

    /** @}
     * @name Loads
     * @{ */

    /**
     * A load that issued in cycle `issued` accesses the store queue and L1.
     * `search(stops_at)` must call `stops_at(OlderStore)` for the older
     * stores, youngest first, until it returns true.
     */
    template <typename Search>
    LoadRoute issueLoad(const CheckedAccess &load, Cycle issued, Cycle now,
                        LoadHold &hold, Search search);

    /** Hold a load for the data of a store that CheckUnit has yet to see. */
    void holdForData(const CheckedAccess &load, Cycle now, LoadHold &hold)
    {
        hold.block = ForwardingBlock::Late;
        if (load.handling == Reporting::Sync)
            hold.delay = forwarding.delayOf(hold.block, Reporting::None);
        if (hold.delay > 0)
            hold.stall.switchTo(Stall::Forwarding, now, counters);
    }

    /** Count a held load's wait up to this cycle. */
    void countHold(LoadHold &hold, Cycle now)
    {
        hold.stall.countUntil(now, counters);
    }

    /** Whether a load that was forwarded must also get its line, to commit. */
    bool forwardedLoadReadsLine(const CheckedAccess &load,
                                const CheckedAccess *supplier) const
    {
        // A checked store brings the line itself, and commits first.
        return forwarding.readsLine(load.handling) &&
               !(supplier && supplier->awaitsCheck);
    }

    /** What MTE forbids of a load while an older store is in the queue. */
    ForwardingBlock blockBetween(const CheckedAccess &load,
                                 const CheckedAccess &store) const
    {
        return store.involvesTags() ? judge(load, store)
                                    : ForwardingBlock::None;
    }

    /** @}
     * @name Commit
     * @{ */

    /**
     * The oldest instruction has finished executing. Call this in program
     * order, and again as often as need be.
     * @return When it may commit; or Never, while it awaits a line.
     */
    Cycle atHead(const CheckedAccess &op, Cycle now)
    {
        if (head.seqNum != op.seqNum)
            head = {op.seqNum, now, Never};
        if (head.mayCommit == Never && op.awaited == 0)
            head.mayCommit = scheduleCommit(op, head.couldCommit);
        return head.mayCommit;
    }

    /** Whether atHead() was last called for this instruction. */
    bool sawAtHead(std::uint64_t seq_num) const
    {
        return head.seqNum == seq_num;
    }

    /** Whether atHead() must see loads, or stores, that involve no tags. */
    bool pacesLoads() const { return rates.limitLoads(); }
    bool pacesStores() const { return rates.limitStores(); }

    /** If false, a load that awaits nothing may commit without atHead(). */
    bool mayDelayLoads() const { return delaysLoads; }

    /** If false, a store that is not on the check path needs no atHead(). */
    bool mayDelayStores() const { return delaysStores; }

    /** A store or an atomic has committed without passing atHead(). */
    void untrackedStoreCommitted() { storeCheck.passUnchecked(); }

    /** @} */

    const Forwarding forwarding;
    /** A checked load or a tag read holds a slot while its line is missing. */
    CheckSlots slots;
    /** The core reports each load's use of a port. */
    ReadPorts ports;

  private:
    /** What one older store means for a load. */
    enum class Dependence : std::uint8_t
    {
        None,
        Forwards,
        Holds,
    };

    Dependence dependence(const CheckedAccess &load, const OlderStore &older,
                          Cycle issued, LoadHold &hold) const;
    ForwardingBlock judge(const CheckedAccess &load,
                          const CheckedAccess &store) const;
    void holdLoad(const CheckedAccess &load, const CheckedAccess *store,
                  Cycle now, LoadHold &hold);
    bool rulesReadTags(const CheckedAccess &store);
    TagReadOutcome holdTagRead(TagRead &read, Cycle now, Stall::Cause cause);

    Cycle scheduleCommit(const CheckedAccess &op, Cycle could_commit);
    Cycle scheduleTagOp(const CheckedAccess &op, TagOp tag_op,
                        Cycle could_commit);
    Cycle scheduleStore(const CheckedAccess &store, Cycle could_commit);

    Counters &counters;
    const Trace &trace;
    const bool replaysPartialOverlaps;
    StoreCheck storeCheck;
    TagOpRates tagOps;
    AccessRates rates;
    const std::vector<std::unique_ptr<CheckRule>> rules;
    const bool delaysLoads, delaysStores;

    /** The instruction that atHead() was last called for. */
    struct Head
    {
        std::uint64_t seqNum = ~std::uint64_t{0};
        /** When it would have committed without MTE, and when it may. */
        Cycle couldCommit = Never, mayCommit = Never;
    } head;
};

template <typename Queue>
void
CheckUnit::storeAddressKnown(CheckedAccess &store, Queue queue)
{
    store.onCheckPath = checksBeforeCommit(store.handling);
    if (!store.onCheckPath || (!rules.empty() && !rulesReadTags(store)))
        return;
    Pointer pointer = store.access.pointer;
    for (unsigned i = 0; i < store.access.pieces.size(); ++i) {
        const Piece &piece = store.access.pieces[i];
        if (StoreCheck::readsLine(store.access, i)) {
            store.awaitsCheck = true;
            ++store.awaited;
            queue(TagRead{store.seqNum, pointer, piece.paddr});
        }
        pointer = pointer + piece.size;
    }
}

template <typename Send>
TagReadOutcome
CheckUnit::sendTagRead(TagRead &read, Cycle now, Send send)
{
    if (!slots.available(read.paddr))
        return holdTagRead(read, now, Stall::CheckSlot);
    if (!ports.freeForTagRead(now))
        return holdTagRead(read, now, Stall::ReadPort);
    read.stall.switchTo(Stall::None, now, counters);
    if (!send())
        return TagReadOutcome::L1Blocked;

    trace(Topic::MteStoreCheck, "[sn:%lu] Reading tags of %#lx", read.seqNum,
          read.pointer.address());
    ports.use(now);
    ++counters.store_tag_reads;
    return TagReadOutcome::Sent;
}

template <typename Search>
LoadRoute
CheckUnit::issueLoad(const CheckedAccess &load, Cycle issued, Cycle now,
                     LoadHold &hold, Search search)
{
    Dependence found = Dependence::None;
    const CheckedAccess *store = nullptr;
    search([&](const OlderStore &older) {
        found = dependence(load, older, issued, hold);
        store = found == Dependence::None ? nullptr : &older.store;
        return store != nullptr;
    });

    const bool lacks_slot = found == Dependence::None && load.checked() &&
                            !slots.available(load.access.pieces[0].paddr);
    if (found == Dependence::Holds || lacks_slot) {
        holdLoad(load, store, now, hold);
        return {true};
    }
    hold.stall.switchTo(Stall::None, now, counters);
    return {false, store};
}

} // namespace mtesim::model
