#pragma once

#include <optional>
#include <vector>

#include "quicksim/timing/core/processor.hh"

namespace mtesim::quick
{

struct Region
{
    Cycle cycles;
    std::uint64_t instructions;
    model::Counters counters;
    model::Profile::Cycles profile;
};

/**
 * Decides what is timed. A program with no marker is one region, and the bound
 * on a region then ends the run as well.
 */
class Regions
{
  public:
    /** `stop` ends the run at such a bound. */
    Regions(Context &context, Processor &processor, Done stop);

    void countInstruction()
    {
        if (++executed == nextChange)
            update();
    }

    /** Count several at once, unless a region starts or stops among them. */
    bool countUnlessChanging(std::uint64_t count)
    {
        if (nextChange - executed <= count)
            return false;
        executed += count;
        return true;
    }

    /** Count a marker, and follow it. */
    void marker(bool begins);

    /** Let the clock catch up with the instructions that were not timed. */
    void settleClock();

    std::uint64_t instructions() const { return executed; }

    /** Close the region that is open, if one is, and give them all. */
    const std::vector<Region> &finish();

  private:
    struct Start
    {
        Cycle cycle;
        std::uint64_t instructions;
    };

    void update();

    Context &context;
    Processor &processor;
    const Done stop;
    const std::uint64_t skip, bound;
    bool marked, wanted;

    std::uint64_t executed = 0, clocked = 0, nextChange = 0;
    std::optional<Start> start;
    std::vector<Region> done;
};

} // namespace mtesim::quick
