#pragma once

#include <cstdint>
#include <string>

#include "base/logging.hh"
#include "base/stats/info.hh"
#include "sim/sim_object.hh"

namespace gem5::mte
{

/**
 * The commands of one DRAMInterface since its statistics were reset. Assumes
 * the names of those statistics, and that a burst is a row hit unless it
 * needed an ACT.
 */
class DramStatistics
{
  public:
    explicit DramStatistics(const SimObject &dram) : dram(dram) {}

    std::uint64_t reads() const { return scalar("readBursts"); }
    std::uint64_t writes() const { return scalar("writeBursts"); }

    std::uint64_t activates() const
    {
        return reads() + writes() - scalar("readRowHits") -
               scalar("writeRowHits");
    }

    /** The time for which any bank was active, summed over ranks. */
    Tick activeTicks() const
    {
        constexpr unsigned ActiveState = 4;
        double ticks = 0;
        for (int rank = 0;; ++rank) {
            const auto *times = dynamic_cast<const statistics::VectorInfo *>(
                dram.resolveStat(csprintf("rank%d.pwrStateTime", rank)));
            if (!times)
                return static_cast<Tick>(ticks);
            ticks += times->value().at(ActiveState);
        }
    }

  private:
    std::uint64_t scalar(const std::string &name) const
    {
        const auto *info = dynamic_cast<const statistics::ScalarInfo *>(
            dram.resolveStat(name));
        fatal_if(!info, "%s has no statistic called %s.", dram.name(), name);
        return static_cast<std::uint64_t>(info->value());
    }

    const SimObject &dram;
};

} // namespace gem5::mte
