#pragma once

#include "quicksim/sampling/history.hh"
#include "quicksim/timing/mem/hierarchy.hh"

namespace mtesim::quick
{

/**
 * A second copy of a core's prefetchers, whose fetches take no time. Without
 * it, warmed caches would lack the lines that prefetching brings in early or
 * in vain, and windows would see too many misses and dirty evictions.
 */
class WarmingPrefetcher final : private model::L2Port
{
  public:
    WarmingPrefetcher(Context &context, Hierarchy &memory, unsigned core)
        : context(context), own(memory.of(core)),
          l1Degree(context.settings.count("l1d.prefetch_degree")),
          tlb(withoutTlbTiming(context.settings), *this, {}),
          prefetcher(context.settings, context.counters, *this, tlb,
                     memory.controller.absentData())
    {}

    /** Take over from the core's own prefetcher, and hand back to it. */
    void start() { prefetcher.learnFrom(own.prefetcher); }
    void stop() { own.prefetcher.learnFrom(prefetcher); }

    /** Call this before the caches are warmed with the touch. */
    void observe(const Touch &touch, Addr paddr, Addr pc)
    {
        // As in the L1, whole-line writes train nothing.
        const bool trains =
            touch.use() != Touch::Zero && touch.use() < Touch::ReplaceTags;
        if (!trains || own.l1d.holds(paddr))
            return;
        prefetcher.observe(pc, touch.pointer());

        // The L1's prefetches stop at the L2, so that their first use is seen.
        const Request miss{paddr, pc, own.core};
        const std::int64_t step =
            l1Degree ? own.l1d.prefetcher.observe(miss) : 0;
        Addr ahead = miss.paddr + step;
        for (unsigned n = 0; step != 0 && n < l1Degree &&
                             ahead / PageBytes == paddr / PageBytes;
             ++n, ahead += step) {
            if (!own.l1d.holds(ahead))
                fetch(ahead, miss.pc);
        }
    }

  private:
    static Settings withoutTlbTiming(Settings settings)
    {
        settings.set("tlb.timing", "false");
        return settings;
    }

    void fetch(Addr paddr, Addr pc)
    {
        Request request{paddr, pc, own.core};
        request.cause = Cause::Prefetch;
        own.l2.warm(request);
    }

    void read(Addr paddr, Reader reader, Done done) override
    {
        fetch(paddr, reader.pc);
        done();
    }

    void warm(Addr) override {}
    void after(Cycle, Done done) override { done(); }
    std::optional<Addr> peek(Addr vaddr) override
    {
        return context.peek(own.core, vaddr);
    }

    Context &context;
    Hierarchy::Private &own;
    const unsigned l1Degree;
    Tlb tlb;
    model::L2Prefetcher prefetcher;
};

} // namespace mtesim::quick
