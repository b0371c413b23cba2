#pragma once

#include <optional>
#include <vector>

#include "quicksim/timing/core/store_queue.hh"

namespace mtesim::quick
{

/**
 * Loads, from before dispatch until they commit. A load waits for a store that
 * it really depends on and passes all others, as with a perfect predictor.
 */
class LoadQueue
{
  public:
    LoadQueue(DataPort &port, StoreQueue &stores,
              const model::Forwarding &forwarding, unsigned backlog,
              Completion complete);

    Serial add() { return added++; }
    Transfer &operator[](Serial serial) { return entries[serial]; }

    bool full() const { return dispatched - oldest >= capacity; }

    /** @return The store that must issue before this load, if any. */
    const Transfer *dispatch();

    /**
     * Settle now a load that is as good as sure to hit or be forwarded in a
     * later cycle, which spares it and all that waits for it their events.
     * @return False if it must be executed in that cycle.
     */
    bool foresee(const Transfer &load, Cycle cycle)
    {
        using Outlook = Transfer::Outlook;
        const bool reads = load.outlook == Outlook::PassesThem ||
                           forwarding.readsLine(load.handling);
        if (load.outlook == Outlook::Uncertain ||
            !port.own.tlb.hit(Tlb::Data, load.access.pointer.address()) ||
            (reads && !port.willHit(load)))
            return false;
        port.bookReadPort(cycle);
        return true;
    }

    /** Look in the store queue and the L1, as the pipeline's last stage does.
     */
    void execute(Transfer &load);

    /** What a load adds to the L1's latency. */
    Cycle extraCycles(const Transfer &load) const
    {
        return load.access.vectorData ? vectorCycles : 0;
    }

    void commit() { ++oldest; }

    /** Try again the loads that were held back. */
    void tick()
    {
        if (!held.empty())
            release();
    }

  private:
    struct Held
    {
        Transfer *load;
        /** What it waits for: this store, or else a check slot. */
        std::optional<Serial> store;
        /** The counter of its waiting, if MTE is the cause. */
        std::uint64_t *stallCycles;
        Cycle since;
        model::ForwardingBlock block = model::ForwardingBlock::None;
    };

    /** @return Whether the older stores have forwarded to it, or held it. */
    bool meetStores(Transfer &load);
    bool forwards(const Transfer &store, const Transfer &load) const
    {
        return forwarding.enabled() && store.inst->work == Work::Store &&
               model::Forwarding::supplies(store.access, load.access);
    }
    void forward(const Transfer &store, Transfer &load);
    void read(Transfer &load);
    void lineRead(Transfer &load);
    void finish(const Transfer &load)
    {
        complete(load.op, port.now() + (load.replayed ? latency : 1) +
                              extraCycles(load));
    }
    void release();

    DataPort &port;
    StoreQueue &stores;
    const model::Forwarding &forwarding;
    const Completion complete;
    const unsigned capacity;
    const Cycle latency, vectorCycles;

    Ring<Transfer> entries;
    Serial oldest = 0, dispatched = 0, added = 0;
    std::vector<Held> held, retrying;
};

} // namespace mtesim::quick
