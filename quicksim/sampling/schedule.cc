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
    nextStratum = std::max(nextStratum + period, now - now % period);
    const auto length = static_cast<double>(earlier + nextStratum);
    const double most =
        params.windows * std::min(std::pow(length / LongRun, 0.25), 1.0);
    const bool merges = kept.size() >= FewestToMerge &&
                        length >= static_cast<double>(period) * most &&
                        nextStratum % (2 * period) == 0;
    if (merges)
        merge(nextStratum);
    nextWindow = nextStratum + randomBelow(period - params.windowLength + 1);
    return merges;
}

void
Schedule::merge(Cycle end)
{
    period *= 2;
    std::vector<Stratum> merged;
    for (std::size_t i = 0; i < kept.size(); ++i) {
        const Stratum &next = kept[i];
        if (next.start < NeverMerged * period ||
            merged.back().start / period != next.start / period) {
            merged.push_back(next);
            continue;
        }
        // A window's chance of staying is in proportion to its stratum.
        const Cycle stop = i + 1 < kept.size() ? kept[i + 1].start : end;
        if (randomBelow(stop - merged.back().start) < stop - next.start)
            merged.back().window = next.window;
    }
    kept = std::move(merged);
}

Cycle
Schedule::randomBelow(Cycle limit)
{
    return model::randomNumber(~params.seed + earlier, randomsUsed++) % limit;
}

} // namespace mtesim::quick
