#pragma once

#include <array>
#include <utility>
#include <vector>

#include "quicksim/sampling/history.hh"

namespace mtesim::quick
{

/**
 * Counts of events that are cheap to follow through a whole run, and that tend
 * to cost cycles. The estimate corrects for windows that had more or fewer of
 * them than their region did.
 */
struct Proxies
{
    enum Event : std::uint8_t
    {
        /** Misses in direct-mapped caches of about an L2's and an L3's size.
         */
        NearMiss,
        FarMiss,
        /** A far miss whose neighbouring lines were not used lately. */
        ScatteredMiss,
        TagStore,
        PageFault,
        Events,
    };

    std::array<std::uint64_t, Events> counts{};

    Proxies operator-(const Proxies &earlier) const
    {
        Proxies since;
        for (unsigned event = 0; event < Events; ++event)
            since.counts[event] = counts[event] - earlier.counts[event];
        return since;
    }
};

/** Keeps a run's Proxies up to date. */
class ProxyCounter
{
  public:
    /** Count a touch, and mark it if it is a near miss. */
    void note(Touch &touch)
    {
        if (touch.use() == Touch::Code)
            return;
        const auto line =
            static_cast<std::uint32_t>(touch.vaddr() / LineBytes);
        if (touch.use() >= Touch::WriteTags)
            ++total.counts[Proxies::TagStore];
        if (std::exchange(near[line % near.size()], line) == line)
            return;
        touch.setMissed();
        ++total.counts[Proxies::NearMiss];
        if (std::exchange(far[line % FarLines], line) == line)
            return;
        ++total.counts[Proxies::FarMiss];
        if (near[(line - 1) % near.size()] != line - 1 &&
            near[(line + 1) % near.size()] != line + 1)
            ++total.counts[Proxies::ScatteredMiss];
    }

    void notePageFault() { ++total.counts[Proxies::PageFault]; }

    Proxies total;

  private:
    static constexpr unsigned FarLines = 1 << 17;

    std::array<std::uint32_t, 1 << 13> near{};
    std::vector<std::uint32_t> far = std::vector<std::uint32_t>(FarLines);
};

} // namespace mtesim::quick
