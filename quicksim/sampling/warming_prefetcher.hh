#pragma once

#include "quicksim/sampling/history.hh"
#include "quicksim/timing/mem/hierarchy.hh"

namespace mtesim::quick
{

/**
 * A second copy of a core's L2 prefetcher, whose fetches take no time. Without
 * it, warmed caches would lack the lines that prefetching brings in early or
 * in vain, and windows would see too many misses and dirty evictions.
 */
class WarmingPrefetcher final : private model::L2Port
{
  public:
    WarmingPrefetcher(Context &context, Hierarchy &memory, unsigned core)
        : context(context), own(memory.of(core)),
          tlb(withoutTlbTiming(context.settings), *this, {}),
          prefetcher(context.settings, context.counters, *this, tlb,
                     memory.controller.absentData())
    {}

    /** Call this before the caches are warmed with the touch. */
    void observe(const Touch &touch)
    {
        // As in the L1, whole-line writes train nothing.
        const bool trains =
            touch.use() != Touch::Zero && touch.use() < Touch::ReplaceTags;
        if (trains &&
            own.l1d.holding(touch.paddr()) == Cache::Holding::Nothing)
            prefetcher.observe(touch.pc, touch.pointer());
    }

  private:
    static Settings withoutTlbTiming(Settings settings)
    {
        settings.set("tlb.timing", "false");
        return settings;
    }

    void read(Addr paddr, Reader reader, Done done) override
    {
        Request request{paddr, reader.pc, own.core};
        request.cause = Cause::Prefetch;
        own.l2.warm(request);
        done();
    }

    void warm(Addr) override {}
    void after(Cycle, Done done) override { done(); }
    std::optional<Addr> peek(Addr vaddr) override
    {
        return context.peek(vaddr);
    }

    Context &context;
    Hierarchy::Private &own;
    Tlb tlb;
    model::L2Prefetcher prefetcher;
};

} // namespace mtesim::quick
