#pragma once

#include <cmath>
#include <optional>

#include "model/tagstore/tag_store.hh"

namespace mtesim::model
{

/**
 * A tag store's MSHRs: the tag cache misses, or the read-modify-writes, that
 * the store may have in flight. Each DRAM channel adds its share to the pool.
 */
class MissPool
{
  public:
    explicit MissPool(const TagStoreContext &context)
        : size(sizeOf(context.settings)), dram(context.dram),
          counters(context.counters), ghz(context.settings.number("core.ghz"))
    {}

    bool full() const { return inUse >= size; }
    void take() { ++inUse; }

    void release()
    {
        --inUse;
        if (stalledSince)
            counters.tag_miss_stall_cycles +=
                std::llround((dram.nowNs() - *stalledSince) * ghz);
        stalledSince.reset();
    }

    /**
     * A request is waiting for an MSHR, so the time until the next
     * release counts as a stall. @return Whether the stall begins here.
     */
    bool stall()
    {
        if (stalledSince)
            return false;
        stalledSince = dram.nowNs();
        return true;
    }

    static unsigned sizeOf(const Settings &settings)
    {
        const unsigned fixed = settings.count("tagstore.max_misses");
        return fixed > 0 ? fixed
                         : settings.count("tagstore.misses_per_channel") *
                               settings.count("dram.channels");
    }

    const unsigned size;

  private:
    const Dram &dram;
    Counters &counters;
    const double ghz;
    unsigned inUse = 0;
    std::optional<double> stalledSince;
};

} // namespace mtesim::model
