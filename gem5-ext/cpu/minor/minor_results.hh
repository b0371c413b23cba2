#pragma once

#include <vector>

#include "cpu/minor/minor_operation.hh"

namespace gem5::mte
{

/**
 * The accesses that memory has yet to answer. Each writes its registers when
 * it is answered, in any order, and until then holds up only their readers.
 */
class MinorResults
{
  public:
    MinorResults(MinorStages &stages, const model::Settings &settings)
        : stages(stages), loadCycles(settings.count("l1d.latency_cycles")),
          vectorCycles(settings.count("core.vector_load_cycles"))
    {}

    void await(MinorOperation &op);

    /**
     * LDG's tag is known as its load executes, so its merge need not hold up
     * issue. It is the merge's result that waits for memory.
     */
    void awaitIfMerge(MinorOperation &op);

    /** Deliver those that have been answered, taking it to be in `cycle`. */
    void collect(model::Cycle cycle);

    /** An operation has executed, so older ones must leave its results be. */
    void overwrite(const MinorOperation &younger);

    /** When the last of the results delivered so far can be used. */
    model::Cycle lastDue() const { return due; }

  private:
    void deliver(MinorOperation &op, model::Cycle answered);
    void writeRegisters(const MinorOperation &op);
    /** Let the readers of its results issue from `done` on. */
    void announce(MinorOperation &op, model::Cycle done);
    /** Stop the scoreboard from waiting for one of its results. */
    void disown(MinorOperation &op, std::size_t result);

    MinorStages &stages;
    const model::Cycle loadCycles, vectorCycles;
    std::vector<MinorOperation *> awaited;
    model::Cycle due = 0;
};

} // namespace gem5::mte
