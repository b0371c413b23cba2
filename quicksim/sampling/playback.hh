#pragma once

#include <deque>

#include "model/checks/check_costs.hh"
#include "model/uarch/memory_share.hh"
#include "quicksim/sampling/decoded_code.hh"
#include "quicksim/sampling/warming_prefetcher.hh"
#include "quicksim/timing/core/processor.hh"

namespace mtesim::quick
{

/** One recorded process on a processor: its pages, warming and instructions.
 */
class Playback
{
  public:
    /** Where the recorded cores and frames are in the machine. */
    struct Place
    {
        unsigned firstCore, cores;
        model::MemoryShare memory{};
        /** How long a core idles for a page fault within a window. */
        Cycle faultCycles = 0;
    };

    Playback(Context &context, Processor &processor, const DecodedCode &code,
             const Place &place);

    /** For a prefetcher: translate an address, if its page has a frame. */
    std::optional<Addr> peek(Addr vaddr) const;

    /** @name Warming, which takes no time @{ */
    /** Between these two calls, warm() may train the prefetchers. */
    void startWarming();
    void stopWarming();
    /** A hint to the host that a touch is coming. */
    void expect(const Touch &touch)
    {
        processor.memory.expect(coreOf(touch), place.memory(touch.paddr()));
    }
    void warm(const Touch &touch, bool prefetches);
    /** As warm(), for the caches and TLB alone. */
    void warmCaches(const Touch &touch);
    /** Bring a window's instructions into the caches. */
    void warmCode(const Window &window);
    /** @} */

    /** Let the prefetchers translate a page, and memory keep its tags. */
    void mapPage(const Touch &touch)
    {
        mapPage(touch.vaddr() / PageBytes, touch.frame(), touch.tagged());
    }
    void unmapPage(Pointer pointer);
    /** Map the pages that a slice finds in memory, and no others of its own.
     */
    void mapPages(const Slice &slice);

    /** Whether the window's stores are checked before they commit. */
    bool checksStoresIn(const Window &window) const;

    /** How much of a slice a core has been given. */
    struct Position
    {
        std::uint32_t fed = 0, inStretch = 0, pageFaults = 0;
        std::size_t stretch = 0, reference = 0, part = 0;
    };

    /** Give a core the rest of a stretch, or its next `most` instructions. */
    void feed(const Slice &slice, Position &at, unsigned most = ~0U);

  private:
    unsigned coreOf(const Touch &touch) const
    {
        return place.firstCore + touch.core();
    }

    Addr paddrOf(std::uint32_t frame, Addr like = 0) const
    {
        return place.memory(addressOf(frame, like));
    }

    void mapPage(std::uint32_t page, std::uint32_t frame, bool tagged);
    /** `part` counts the accesses of an SVE load or store. */
    void feedAccess(const Slice &slice, Position &at, const Step &step,
                    unsigned part);

    Context &context;
    Processor &processor;
    const DecodedCode &code;
    const Place place;
    const model::CheckCosts costs;
    std::deque<WarmingPrefetcher> prefetchers;
    llvm::DenseMap<std::uint32_t, std::uint32_t> frames;
    /** A direct-mapped filter, which spares mapPage most of its work. */
    std::vector<std::uint64_t> mappedLately =
        std::vector<std::uint64_t>(1 << 14);
};

} // namespace mtesim::quick
