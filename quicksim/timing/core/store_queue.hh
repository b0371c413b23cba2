#pragma once

#include <array>
#include <functional>

#include "quicksim/timing/core/data_port.hh"

namespace mtesim::quick
{

/** Tells the core when an operation's result will be ready. */
using Completion = std::function<void(Serial op, Cycle done)>;

/**
 * The store queue, which also holds atomics and cache flushes. An entry is
 * allocated at dispatch, and freed once the store has been written to the L1.
 * Committed stores go to the L1 in order, and their misses overlap.
 */
class StoreQueue
{
  public:
    /** `backlog` is how many stores may be added and not yet dispatched. */
    StoreQueue(DataPort &port, unsigned backlog, Completion complete_atomic);

    /** Reserve the entry of a store that has yet to be dispatched. */
    Serial add() { return added++; }
    Transfer &operator[](Serial serial) { return entries[serial]; }

    bool full() const { return dispatched - oldest >= capacity; }

    /**
     * Dispatch the next store. If it overwrites an older store in the queue,
     * an out-of-order core issues it after the loads that read the older
     * store.
     * @return The youngest such load, or 0.
     */
    Serial dispatch(Transfer &store);

    /** DMB ST: the next store to be dispatched waits for all older stores. */
    void fence() { fenced = true; }

    /** One past the youngest store that may overlap or alias an access. */
    Serial endOfStoresNear(const Access &load) const
    {
        Serial end = 0;
        forEachBucket(load, [&](unsigned bucket) {
            end = std::max(end, lastIn[bucket]);
        });
        return end;
    }

    /** The oldest store that is still in the queue. */
    Serial first() const { return oldest; }

    bool isComplete(Serial store) const
    {
        return store < oldest || entries[store].complete <= port.now();
    }

    /**
     * A store has issued, and an integer store would have its data at `cycle`.
     * @return When this store has its data.
     */
    Cycle execute(Transfer &store, Cycle cycle)
    {
        store.dataReady = cycle + (store.access.vectorData ? vectorCycles : 0);
        if (mayAlias && store.handling == model::Reporting::Sync)
            port.activity.at(store.dataReady);
        return store.dataReady;
    }

    /** Commit the oldest uncommitted store, which may then go to the L1. */
    void commit(Cycle now);
    bool drained() const { return oldest == committed; }

    /** Free entries, and send stores. @return Whether an entry was freed. */
    [[gnu::always_inline]] bool tick(Cycle now)
    {
        if (drained())
            return false;
        const Serial before = oldest;
        while (oldest < sent && entries[oldest].complete <= now)
            lastComplete = entries[oldest++].complete;
        if (sent < committed)
            drain(now);
        return oldest != before;
    }

  private:
    static constexpr unsigned BucketBytes = 8;

    template <typename Visit>
    void forEachBucket(const Access &access, Visit visit) const
    {
        const Addr start = access.pointer.address();
        const Addr last = (start + access.size - 1) / BucketBytes;
        Addr at = start / BucketBytes;
        do
            visit(at & bucketMask);
        while (at++ < last);
    }

    void drain(Cycle now);
    void send(Transfer &store);
    void lineWritten(Transfer &store);
    void setComplete(Transfer &store, Cycle now);

    DataPort &port;
    const Completion completeAtomic;
    const unsigned capacity, writePorts;
    const Cycle loadCycles, barrierCycles, vectorCycles;
    /** Whether a load can be waiting for the data of a store that it aliases.
     */
    const bool mayAlias;

    Ring<Transfer> entries;
    /** The boundaries between the stages of the stores in `entries`. */
    Serial oldest = 0, sent = 0, committed = 0, dispatched = 0, added = 0;
    bool fenced = false;
    /** When the last store to leave was complete. */
    Cycle lastComplete = 0;

    /**
     * A filter that spares most loads a search. For each 8-byte bucket of page
     * offsets, it holds one past the youngest store to that bucket.
     */
    std::array<Serial, PageBytes / BucketBytes> lastIn{};
    const Addr bucketMask;
};

} // namespace mtesim::quick
