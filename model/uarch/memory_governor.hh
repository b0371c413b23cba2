#pragma once

#include <cstdint>

#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * A phone's DVFS governor for the memory clock. A core that often misses the
 * last-level cache votes for a clock, by a table of its own clock. Heavy
 * traffic raises the clock too, and with neither it falls to the lowest.
 *
 * Real governors decide every 10 ms, which is longer than most regions. This
 * one follows the last few microseconds, and goes smoothly between the clocks
 * that a real one would alternate between.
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

    /** What the clock does to one read. */
    struct Slowing
    {
        /** The highest clock over the present one. */
        double ratio = 1;
        double unclockedNs = 0, addedNs = 0;

        bool any() const { return ratio > 1 || addedNs > 0; }

        /** What to add to a read that took so long at the highest clock. */
        double extraNs(double fastest_ns) const;
    };

    explicit MemoryGovernor(const Settings &settings);

    /** If false, no read is ever slowed. */
    bool enabled() const { return votedMhz > 0 || slowNs > 0; }

    /** A line is read. `instructions` counts those that all cores have run. */
    Slowing read(Cause cause, double now_ns, std::uint64_t instructions);

  private:
    /** From 0 to 1: how much of the time the cores' votes stand. */
    double voteShare(bool counted, std::uint64_t instructions);
    /** The reads' recent bandwidth, in bytes a nanosecond. */
    double bandwidth(double now_ns);

    const double lowestMhz, highestMhz, votedMhz;
    const double instructionsPerMiss, busyGbps, unclockedNs, slowNs;
    const bool countsChecks;

    /** Sums that decay, the first with instructions and the second in time. */
    double misses, bytes = 0;
    std::uint64_t lastInstructions = 0;
    double lastNs = -1;
};

} // namespace mtesim::model
