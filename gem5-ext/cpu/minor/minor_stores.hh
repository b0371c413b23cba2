#pragma once

#include <deque>

#include "cpu/minor/minor_operation.hh"
#include "model/checks/forwarding.hh"

namespace gem5::mte
{

/**
 * The store queue. A store goes into Minor's store buffer as it executes, so
 * that loads can pass it or be forwarded from it. This keeps it there until it
 * has committed, and says which loads must wait for it.
 */
class MinorStores
{
  public:
    enum class Wait : std::uint8_t
    {
        None,
        /** As it would with no tags. */
        ForData,
        /** MTE forbids forwarding. */
        ForTags,
    };

    MinorStores(MinorStages &stages, const model::Settings &settings);

    bool empty() const { return entries.empty(); }
    bool full() const { return entries.size() >= capacity; }

    void add(const MinorOperation &store);
    /** DMB ST: the next store is written after all before it. */
    void fence() { fenced = true; }
    /** The oldest store that had not committed now has. */
    void commit() { --uncommitted; }

    /** Free entries, and write stores. @return Whether any could be sent. */
    bool drain();

    Wait hinder(const MinorOperation &load) const;

    /** Whether a load that was forwarded must also get its line, to commit. */
    bool leavesLineTo(const MinorOperation &load) const;

  private:
    struct Entry
    {
        InstSeqNum seqNum;
        model::Access access;
        model::Reporting handling;
        /** When it can first forward. */
        model::Cycle done;
        bool ordered, awaitsCheck;
    };

    bool written(const Entry &entry) const;
    std::string name() const { return stages.cpu.name(); }

    MinorStages &stages;
    const model::Forwarding forwarding;
    const unsigned capacity, writePorts;
    const model::Cycle barrierCycles;

    /** Oldest first, and freed in that order. */
    std::deque<Entry> entries;
    unsigned uncommitted = 0;
    bool fenced = false;
    model::Cycle lastFreed = 0;
};

} // namespace gem5::mte
