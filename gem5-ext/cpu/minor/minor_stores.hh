#pragma once

#include <deque>

#include "cpu/minor/minor_operation.hh"
#include "model/checks/check_unit.hh"

namespace gem5::mte
{

/**
 * The store queue. A store enters Minor's store buffer as it executes, so that
 * loads can pass it or be forwarded from it. This class keeps the store there
 * until it has committed.
 */
class MinorStores
{
  public:
    MinorStores(MinorStages &stages, const model::Settings &settings);

    bool empty() const { return entries.empty(); }
    bool full() const { return entries.size() >= capacity; }

    void add(const MinorOperation &store);
    /** DMB ST: the next store is written after all older ones. */
    void fence() { fenced = true; }
    /** The oldest uncommitted store has committed. */
    void commit() { --uncommitted; }

    /** Free entries, and write stores. @return Whether any could be sent. */
    bool drain();

    /** Whether Minor's store buffer would give a load the wrong data now. */
    bool wouldMisforwardTo(const model::Access &load) const;

    /** The search of older stores that CheckUnit::issueLoad() asks for. */
    template <typename Predicate>
    void search(Predicate stops_at) const
    {
        for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
            const bool has_data = entry->dataReady <= stages.cpu.curCycle();
            if (!written(*entry) &&
                stops_at({entry->store, entry->dataReady, has_data}))
                return;
        }
    }

  private:
    struct Entry
    {
        model::CheckedAccess store;
        model::Cycle dataReady;
        /** The store follows a DMB ST. */
        bool ordered;
    };

    bool written(const Entry &entry) const
    {
        return !stages.queue.isBuffered(entry.store.seqNum);
    }

    MinorStages &stages;
    const unsigned capacity, writePorts;
    const model::Cycle barrierCycles;

    /** Oldest first, and freed in that order. */
    std::deque<Entry> entries;
    unsigned uncommitted = 0;
    bool fenced = false;
    model::Cycle lastFreed = 0;
};

} // namespace gem5::mte
