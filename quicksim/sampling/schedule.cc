#include "quicksim/sampling/schedule.hh"

#include <algorithm>
#include <cmath>

#include "model/arch/tag_arithmetic.hh"

namespace mtesim::quick
{

bool
Schedule::add(std::uint32_t window, Cycle now)
{
    kept.push_back({nextStratum, window});
    // A slow thread's window may have lasted through several strata.
    nextStratum +=
        std::max<Cycle>((std::max(now, nextStratum) - nextStratum) / period,
                        1) *
        period;
    period = nextPeriod();
    nextWindow = nextStratum + randomBelow(period - params.windowLength + 1);
    return kept.size() % MergeInterval == 0 && merge();
}

Cycle
Schedule::nextPeriod() const
{
    const auto length = static_cast<double>(earlier + nextStratum);
    const double density =
        params.density * std::min(std::pow(length / LongRun, 0.25), 1.0);
    const Cycle wanted = std::min(static_cast<Cycle>(length / density),
                                  nextStratum / LeastDensity);
    return static_cast<double>(wanted) <
                   ShortestWithGap * static_cast<double>(params.windowLength)
               ? params.windowLength
               : wanted;
}

bool
Schedule::merge()
{
    std::size_t last = 0;
    for (std::size_t i = 1; i < kept.size(); ++i) {
        const Stratum next = kept[i];
        const Cycle start = kept[last].start;
        const Cycle end =
            i + 1 < kept.size() ? kept[i + 1].start : nextStratum;
        // A window's chance of staying is in proportion to its stratum.
        if (start < NeverMerged * period || end - start > period / 2)
            kept[++last] = next;
        else if (randomBelow(end - start) < end - next.start)
            kept[last].window = next.window;
    }
    const bool merged = last + 1 < kept.size();
    kept.resize(last + 1);
    return merged;
}

Cycle
Schedule::randomBelow(Cycle limit)
{
    return model::randomNumber(~params.seed + earlier, randomsUsed++) % limit;
}

} // namespace mtesim::quick
