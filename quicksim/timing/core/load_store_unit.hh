#pragma once

#include <vector>

#include "quicksim/timing/core/load_queue.hh"
#include "quicksim/timing/core/tag_reader.hh"

namespace mtesim::quick
{

/** Translates addresses as they become known, and runs the queues. */
class LoadStoreUnit
{
  public:
    struct Params
    {
        unsigned core;
        /** How many operations may be added and not yet dispatched. */
        unsigned backlog;
        /** How far ahead an address can be announced. */
        std::size_t span;
        Completion complete;
    };

    LoadStoreUnit(Context &context, Hierarchy &hierarchy, Activity &activity,
                  const Params &params);

    /** The transfer's address will be known in a later cycle. */
    void addressAt(Cycle cycle, Transfer &transfer)
    {
        Due &due = calendar[cycle];
        (due.first ? due.last->nextDue : due.first) = &transfer;
        due.last = &transfer;
        transfer.nextDue = nullptr;
        port.activity.at(cycle);
    }

    /**
     * As addressAt(), for a store. One that misses in the TLB is translated
     * only when it issues. One that hits needs no event, unless it is checked.
     */
    [[gnu::always_inline]] void storeAddressAt(Cycle cycle, Transfer &store)
    {
        const bool plain = store.inst->work == Work::Store;
        store.missesAtIssue = plain && !translates(store);
        if (store.missesAtIssue)
            return;
        const bool checked = port.checks.checksBeforeCommit(store.handling);
        if (plain && !checked)
            store.translated = cycle;
        else
            addressAt(cycle + (checked ? pipeCycles : 0), store);
    }

    /** As StoreQueue::execute(), for a store that issues in cycle `issued`. */
    [[gnu::always_inline]] Cycle issueStore(Transfer &store, Cycle issued,
                                            Cycle done)
    {
        if (store.missesAtIssue)
            addressAt(issued + pipeCycles, store);
        return stores.execute(store, done);
    }

    /** Whether an access hits in the first TLB. */
    [[gnu::always_inline]] bool translates(const Transfer &transfer)
    {
        return port.own.tlb.hit(Tlb::Data, transfer.access.pointer.address());
    }

    /** @return Whether stores have left their queue. */
    [[gnu::always_inline]] bool tick(Cycle now)
    {
        const bool freed = stores.tick(now);
        loads.tick();
        if (calendar[now].first)
            translateDue();
        tagReader.tick();
        return freed;
    }

  private:
    struct Due
    {
        Transfer *first, *last;
    };

    void translateDue();
    void translated(Transfer &transfer);

    DataPort port;
    /** From a load's issue to its L1 access. A tag read takes as long. */
    const Cycle pipeCycles;
    TagReader tagReader;
    Ring<Due> calendar;

  public:
    model::CheckUnit &checks() { return port.checks; }

    StoreQueue stores;
    LoadQueue loads;
};

} // namespace mtesim::quick
