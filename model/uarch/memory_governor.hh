#pragma once

#include <cmath>
#include <cstdint>

#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * A DVFS governor, which slows memory's clocks while the core seldom stalls on
 * a demand miss. A store's wait for its check does not count as such a stall.
 */
class MemoryGovernor
{
  public:
    enum class Cause : std::uint8_t
    {
        Demand,
        Prefetch,
        StoreCheck,
    };

    explicit MemoryGovernor(const Settings &settings)
        : slowNs(settings.number("dram.slow_clock_ns"))
    {}

    /** A line is read from memory. @return The time that the clock adds. */
    double read(Cause cause, double now_ns)
    {
        if (slowNs == 0)
            return 0;
        if (lastNs >= 0)
            stalls *= std::exp((lastNs - now_ns) / WindowNs);
        lastNs = now_ns;
        stalls += cause == Cause::Demand ? 1 : 0;
        return stalls < FewStalls ? slowNs : 0;
    }

  private:
    /** Real governors take milliseconds, which is longer than most regions. */
    static constexpr double WindowNs = 20000;
    /** Stalls in a window. At about 200 ns each, they are 5% of the time. */
    static constexpr double FewStalls = 5;

    const double slowNs;
    double stalls = FewStalls, lastNs = -1;
};

} // namespace mtesim::model
