#pragma once

#include <utility>

#include "model/uarch/l2_port.hh"
#include "quicksim/timing/context.hh"
#include "quicksim/timing/mem/level.hh"

namespace mtesim::quick
{

/** Lets the model's TLB and prefetcher use one core's L2. */
class L2Port final : public model::L2Port
{
  public:
    L2Port(Context &context, Level &l2, unsigned core)
        : context(context), l2(l2), core(core)
    {}

    void read(Addr paddr, Reader reader, Done done) override
    {
        Request request{paddr, reader.pc, core};
        if (reader.prefetcher)
            request.cause = Cause::Prefetch;
        l2.fetch(request, std::move(done));
    }

    void warm(Addr paddr) override { l2.warm({paddr, 0, core}); }

    void after(Cycle cycles, Done done) override
    {
        context.clock.after(cycles, std::move(done));
    }

    std::optional<Addr> peek(Addr vaddr) override
    {
        return context.peek(core, vaddr);
    }

  private:
    Context &context;
    Level &l2;
    const std::uint8_t core;
};

} // namespace mtesim::quick
