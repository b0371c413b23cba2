#pragma once

#include <functional>
#include <vector>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * Places the windows of a region whose length is not known in advance. The
 * region is cut into strata of equal length, with a window at a random place
 * in each, so that no loop can keep step with the windows. At first a stratum
 * is one window long. Whenever there are too many, neighbours are merged in
 * pairs, and each pair keeps one of its two windows at random.
 */
class Schedule
{
  public:
    struct Params
    {
        Cycle windowLength;
        /** How many windows a long run may keep. Half as many is the least. */
        unsigned windows;
        std::uint64_t seed;
    };

    struct Stratum
    {
        /** From the start of the region. It ends where the next begins. */
        Cycle start;
        std::uint32_t window;
    };

    /** `earlier` is the length of the run's earlier regions. */
    Schedule(const Params &params, Cycle earlier)
        : params(params), earlier(earlier), period(params.windowLength)
    {}

    /** When the next window is to open. */
    Cycle due() const { return nextWindow; }

    /** Whether every window so far has begun where the last one ended. */
    bool gapless() const { return period == params.windowLength; }

    const std::vector<Stratum> &strata() const { return kept; }

    /**
     * Add the window that was due, which has closed at `now`.
     * @return Whether strata were merged, and so some windows were dropped.
     */
    bool add(std::uint32_t window, Cycle now);

  private:
    /** A short region among long ones still keeps half this many. */
    static constexpr unsigned FewestToMerge = 64;

    /**
     * A cold start is slow and erratic, so this many periods at the start of a
     * region keep the denser windows that they had.
     */
    static constexpr unsigned NeverMerged = 8;

    /**
     * A run that is shorter than this keeps fewer windows. Every long run has
     * first been a short one, and has paid for the windows that it dropped.
     */
    static constexpr double LongRun = 1e9;

    /** Double the period. `end` is the end of the last stratum. */
    void merge(Cycle end);
    Cycle randomBelow(Cycle limit);

    const Params params;
    const Cycle earlier;
    Cycle period, nextStratum = 0, nextWindow = 0;
    std::uint64_t randomsUsed = 0;
    std::vector<Stratum> kept;
};

} // namespace mtesim::quick
