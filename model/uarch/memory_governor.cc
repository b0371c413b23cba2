#include "model/uarch/memory_governor.hh"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "model/arch/address.hh"

namespace mtesim::model
{

namespace
{

/** Short enough for the lead-in of a sampled window to settle both sums. */
constexpr double WindowInstructions = 16000, WindowNs = 4000;

/** The vote in the first row at or above the core's clock, or in the last. */
double
voteOf(const Settings &settings)
{
    const double core_mhz = settings.number("core.ghz") * 1000;
    std::istringstream rows(settings.text("governor.votes"));
    double row_mhz = 0, vote = 0;
    for (char mark = 0; row_mhz < std::round(core_mhz) && rows >> row_mhz;)
        rows >> mark >> vote >> mark;
    return vote;
}

} // namespace

double
MemoryGovernor::Slowing::extraNs(double fastest_ns) const
{
    return std::max(0.0, fastest_ns - unclockedNs) * (ratio - 1) + addedNs;
}

MemoryGovernor::MemoryGovernor(const Settings &settings)
    : lowestMhz(settings.number("governor.lowest_mhz")),
      highestMhz(settings.number("governor.highest_mhz")),
      votedMhz(voteOf(settings)),
      instructionsPerMiss(settings.number("governor.instructions_per_miss")),
      busyGbps(settings.number("governor.busy_gbps")),
      unclockedNs(settings.number("governor.unclocked_ns")),
      slowNs(settings.number("dram.slow_clock_ns")),
      countsChecks(settings.flag("governor.counts_checks")),
      misses(WindowInstructions / instructionsPerMiss)
{}

MemoryGovernor::Slowing
MemoryGovernor::read(Cause cause, double now_ns, std::uint64_t instructions)
{
    if (!enabled())
        return {};
    if (lastNs < 0)
        lastInstructions = instructions;
    const bool check = cause == Cause::StoreCheck;
    const double share = voteShare(
        cause == Cause::Demand || (check && countsChecks), instructions);
    const double busy = std::min(1.0, bandwidth(now_ns) / busyGbps);
    // A late prefetch would stall the core, which would then vote.
    const double voting = cause == Cause::Prefetch ? 1 : share;
    const double mhz =
        std::max({lowestMhz, votedMhz * voting, highestMhz * busy});
    return {votedMhz > 0 ? std::max(1.0, highestMhz / mhz) : 1, unclockedNs,
            voting < 1 ? slowNs : 0};
}

double
MemoryGovernor::voteShare(bool counted, std::uint64_t instructions)
{
    misses *= std::exp(-static_cast<double>(instructions - lastInstructions) /
                       WindowInstructions);
    lastInstructions = instructions;
    // Half of this miss makes the mean right for evenly spaced misses.
    const double mean = misses + (counted ? 0.5 : 0);
    misses += counted ? 1 : 0;
    return std::min(1.0, mean * instructionsPerMiss / WindowInstructions);
}

double
MemoryGovernor::bandwidth(double now_ns)
{
    bytes = bytes * std::exp((lastNs - now_ns) / WindowNs) + LineBytes;
    lastNs = now_ns;
    return bytes / WindowNs;
}

} // namespace mtesim::model
