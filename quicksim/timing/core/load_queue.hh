#pragma once

#include <vector>

#include "quicksim/timing/core/store_queue.hh"

namespace mtesim::quick
{

/**
 * The load queue. Memory dependence prediction is perfect: a load waits for a
 * store that it really depends on, and passes all other stores.
 */
class LoadQueue
{
  public:
    LoadQueue(DataPort &port, StoreQueue &stores, unsigned backlog,
              std::size_t span, Completion complete);

    /** Reserve the entry of a load that has yet to be dispatched. */
    Serial add() { return added++; }
    Transfer &operator[](Serial serial) { return entries[serial]; }

    /** @return The store that must issue before this load, if any. */
    [[gnu::always_inline]] const Transfer *dispatch(Transfer &load, Work work)
    {
        using Outlook = Transfer::Outlook;
        load.reissued = 0;
        load.producer = nullptr;
        load.awaited = 0;
        load.nearStoresEnd =
            work == Work::Load ? stores.endOfStoresNear(load.access) : 0;
        load.outlook =
            work == Work::Load ? Outlook::Independent : Outlook::Uncertain;
        return load.nearStoresEnd > stores.first() ? findProducer(load)
                                                   : nullptr;
    }

    /** The first cycle from `earliest` with room for a load to be forwarded.
     */
    [[gnu::always_inline]] Cycle bookForwarding(const Transfer &load,
                                                Cycle earliest)
    {
        const unsigned most = port.checks.forwarding.loadsPerCycle;
        if (most == 0 || !load.producer)
            return earliest;
        while (forwards.at(earliest) == most)
            ++earliest;
        forwards.add(earliest);
        return earliest;
    }

    /**
     * Resolve now a load that is all but certain to hit, or to be forwarded,
     * in a later cycle. The load and its dependents then need no events.
     * @return False if the load must be executed in that cycle instead.
     */
    [[gnu::always_inline]] bool resolveEarly(const Transfer &load, Cycle cycle)
    {
        using Outlook = Transfer::Outlook;
        const bool reads = load.outlook == Outlook::Independent ||
                           port.checks.forwarding.readsLine(load.handling);
        if (load.outlook == Outlook::Uncertain ||
            !port.own.tlb.hit(Tlb::Data, load.access.pointer.address()) ||
            (reads && !port.willHit(load)))
            return false;
        port.bookReadPort(cycle);
        return true;
    }

    /** The last stage of a load's pipeline: access the store queue and L1. */
    void execute(Transfer &load);

    /** What a load adds to the L1's latency. */
    Cycle extraCycles(const Transfer &load) const
    {
        return load.access.vectorData ? vectorCycles : 0;
    }

    /** Replay the held loads whose wait is over. */
    void tick()
    {
        if (!held.empty())
            replayHeld();
    }

  private:
    struct Held
    {
        Transfer *load;
        /** The store that the load waits for, unless it waits for a slot. */
        Serial store;
        model::LoadHold hold;
    };

    static bool canForwardFrom(const Transfer &store)
    {
        return store.inst->work == Work::Store;
    }

    const Transfer *findProducer(Transfer &load);
    /** When a load may issue if its store forwards late, or else 0. */
    Cycle lateIssueOf(const Transfer &load) const;
    void forward(const model::CheckedAccess &store, Transfer &load);
    void read(Transfer &load);
    void lineRead(Transfer &load);
    /** When a load that is now at the end of its pipeline entered it. */
    Cycle issueOf(const Transfer &load) const
    {
        return std::max(load.reissued, port.now() + 1 - latency);
    }
    void finish(const Transfer &load)
    {
        complete(load.seqNum, issueOf(load) + latency + extraCycles(load));
    }
    Cycle endOf(const Held &waiter) const;
    void replayHeld();

    DataPort &port;
    StoreQueue &stores;
    const Completion complete;
    const Cycle latency, vectorCycles;
    const bool inOrder;

    Ring<Transfer> entries;
    Serial added = 0;
    Bookings forwards;
    std::vector<Held> held, retrying;
};

} // namespace mtesim::quick
