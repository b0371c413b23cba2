#pragma once

#include <optional>

#include "model/arch/address.hh"
#include "model/util/lru_sets.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * A cache on DRAM's side of the tag store. It keeps the lines of data that the
 * L3 has read, but none of a sequestered store's tags, so a hit in it may
 * still wait for DRAM. Writes pass through it.
 *
 * The l3 keys give the size of both caches together. Of each set, the L3 has
 * `l3.near_ways` lines, and this cache has those and the rest.
 */
class SystemCache
{
  public:
    SystemCache() = default;

    explicit SystemCache(const Settings &settings)
        : latencyNs(settings.number("l3.far_ns"))
    {
        const unsigned ways = settings.count("l3.ways");
        if (nearWays(settings) < ways)
            lines.emplace(settings.count("l3.kib") * (1024 / LineBytes), ways);
    }

    /** The associativity of the L3 itself. */
    static unsigned nearWays(const Settings &settings)
    {
        const unsigned all = settings.count("l3.ways");
        const unsigned near = settings.count("l3.near_ways");
        return near > 0 && near < all ? near : all;
    }

    bool enabled() const { return lines.has_value(); }

    /** @return Whether the line was here. It is afterwards. */
    bool read(Addr line)
    {
        if (!lines)
            return false;
        if (lines->use(line / LineBytes))
            return true;
        lines->insert({line / LineBytes, false, false});
        return false;
    }

    void invalidate(Addr line)
    {
        if (!lines)
            return;
        if (auto *held = lines->find(line / LineBytes))
            lines->erase(held);
    }

    const double latencyNs = 0;

  private:
    std::optional<LruSets> lines;
};

} // namespace mtesim::model
