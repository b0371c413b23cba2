#pragma once

#include <functional>
#include <vector>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * Places the windows of a region whose length is not known in advance. The
 * region is cut into strata, with a window at a random place in each, so that
 * no loop can keep step with the windows. At first a stratum is one window
 * long. Later it is a fixed fraction of the run so far. Old strata that have
 * become needlessly short are merged in pairs, and each pair keeps one of its
 * two windows at random.
 */
class Schedule
{
  public:
    struct Params
    {
        Cycle windowLength;
        /** A new stratum of a long run is this many times as short as the run.
         */
        unsigned density;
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
    /** The least density of a short region among long ones. */
    static constexpr unsigned LeastDensity = 24;

    /** In windows. Any shorter stratum saves too little to leave a gap for. */
    static constexpr double ShortestWithGap = 2.5;

    /**
     * A cold start is slow and erratic, so this many periods at the start of a
     * region keep the denser windows that they had.
     */
    static constexpr unsigned NeverMerged = 8;

    /**
     * A run that is shorter than this has a lower density. Every long run has
     * first been a short one, and has paid for the windows that it dropped.
     */
    static constexpr double LongRun = 1e9;

    /** Strata are merged in batches, once in about this many windows. */
    static constexpr unsigned MergeInterval = 32;

    /** The length of the stratum that starts at `nextStratum`. */
    Cycle nextPeriod() const;
    /** @return Whether any strata were merged. */
    bool merge();
    Cycle randomBelow(Cycle limit);

    const Params params;
    const Cycle earlier;
    Cycle period, nextStratum = 0, nextWindow = 0;
    std::uint64_t randomsUsed = 0;
    std::vector<Stratum> kept;
};

} // namespace mtesim::quick
