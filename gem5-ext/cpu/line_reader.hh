#pragma once

#include <deque>
#include <functional>

#include "cpu/base.hh"
#include "cpu/l1_port.hh"
#include "model/checks/check_unit.hh"

namespace gem5::mte
{

/**
 * Makes the L1 reads that gem5's LSQs know nothing of: the tag reads of
 * checked stores, and the reads of forwarded loads' lines.
 */
class LineReader
{
  public:
    struct Read
    {
        model::TagRead tags;
        /** The store, which may be gone once it has been squashed. */
        model::CheckedAccess *store;
        model::Done done;
        /** Empty on a core that never squashes. */
        std::function<bool()> squashed;
    };

    LineReader(BaseCPU &cpu, model::CheckUnit &checks, L1Port &l1)
        : cpu(cpu), checks(checks), l1(l1)
    {}

    /** Queue a store's tag read. */
    void add(Read read) { queue.push_back(std::move(read)); }

    /** Queue a tag read once it has been translated, in the cycle `due`. */
    void addAt(model::Cycle due, Read read)
    {
        inPipeline.push_back({due, std::move(read)});
    }

    /**
     * Send tag reads through the ports that a cycle's loads left free.
     * @return Whether any were waiting.
     */
    bool send(model::Cycle cycle);

    /** Bring a forwarded load's line into the L1. */
    void fetchLine(const model::CheckedAccess &load, model::Done done);

    void clear()
    {
        inPipeline.clear();
        queue.clear();
    }

  private:
    RequestPtr requestFor(model::Pointer pointer, Addr paddr, Addr pc,
                          bool for_store_check) const;
    void translate(Read read);
    /** @return Whether the read can leave the queue. */
    bool trySend(Read &read, model::Cycle cycle);

    BaseCPU &cpu;
    model::CheckUnit &checks;
    L1Port &l1;
    std::deque<std::pair<model::Cycle, Read>> inPipeline;
    std::deque<Read> queue;
};

} // namespace gem5::mte
