#pragma once

#include <array>
#include <functional>

#include "model/checks/forwarding.hh"
#include "quicksim/timing/core/data_port.hh"

namespace mtesim::quick
{

/** Tells the core when an operation's result will be ready. */
using Completion = std::function<void(Serial op, Cycle done)>;

/**
 * Stores, atomics and flushes, from before dispatch until they are in the
 * cache. They go there in order once committed, and their misses overlap.
 */
class StoreQueue
{
  public:
    /** `backlog` is how many may be added and not yet dispatched. */
    StoreQueue(DataPort &port, const model::Forwarding &forwarding,
               unsigned backlog, Completion complete_atomic);

    Serial add() { return added++; }
    Transfer &operator[](Serial serial) { return entries[serial]; }

    bool full() const { return dispatched - oldest >= capacity; }
    /** @return The last load of the store that it overwrites, or 0. */
    Serial dispatch();
    /** The next store to be dispatched waits for all before it. */
    void fence() { fenced = true; }

    /** The dispatched stores that may overlap or alias it all precede this. */
    Serial endOfStoresNear(const Access &load) const
    {
        Serial end = 0;
        forEachBucket(load, [&](unsigned bucket) {
            end = std::max(end, lastIn[bucket]);
        });
        return end;
    }

    /** Those before it have left the queue. */
    Serial first() const { return oldest; }

    bool isComplete(Serial store) const
    {
        return store < oldest || entries[store].complete <= port.now();
    }

    /** It has issued. @return When it has its data, if an integer store would
     * at `cycle`. */
    Cycle execute(Transfer &store, Cycle cycle)
    {
        store.executed = cycle + (store.access.vectorData ? vectorCycles : 0);
        if (mayAlias && store.handling == model::Reporting::Sync)
            port.activity.at(store.executed);
        return store.executed;
    }

    /** Whether a load that it holds back for this reason may go on. */
    bool releases(Serial store, model::ForwardingBlock block) const
    {
        return isComplete(store) || (!model::lastsUntilDrained(block) &&
                                     entries[store].executed <= port.now());
    }

    /** Let the next one go to the cache. */
    void commit();
    bool drained() const { return oldest == committed; }

    /** @return Whether any have left. */
    bool tick()
    {
        if (drained())
            return false;
        const Serial before = oldest;
        while (oldest < sent && entries[oldest].complete <= port.now())
            lastComplete = entries[oldest++].complete;
        if (sent < committed)
            drain();
        return oldest != before;
    }

  private:
    static constexpr unsigned BucketBytes = 8;

    template <typename Visit>
    void forEachBucket(const Access &access, Visit visit) const
    {
        const Addr start = access.pointer.address();
        for (Addr at = start / BucketBytes;
             at * BucketBytes < start + access.size; ++at)
            visit(at & bucketMask);
    }

    void drain();
    void send(Transfer &store);
    void lineWritten(Transfer &store);

    DataPort &port;
    const Completion completeAtomic;
    const unsigned capacity, writePorts;
    const Cycle loadCycles, barrierCycles, vectorCycles;
    const bool mayAlias;

    Ring<Transfer> entries;
    Serial oldest = 0, sent = 0, committed = 0, dispatched = 0, added = 0;
    bool fenced = false;
    /** When the last store to leave was complete. */
    Cycle lastComplete = 0;

    /** By offset in a page, one past the last store there: saves searching. */
    std::array<Serial, PageBytes / BucketBytes> lastIn{};
    const Addr bucketMask;
};

} // namespace mtesim::quick
