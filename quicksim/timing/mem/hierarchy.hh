#pragma once

#include <memory>
#include <vector>

#include "model/uarch/l2_prefetcher.hh"
#include "quicksim/timing/mem/cache.hh"
#include "quicksim/timing/mem/interconnect.hh"
#include "quicksim/timing/mem/l2_port.hh"
#include "quicksim/timing/mem/memory_controller.hh"

namespace mtesim::quick
{

/** The whole memory system, put together from a machine's keys. */
class Hierarchy
{
  public:
    /** One core's private caches, TLB and prefetcher. */
    struct Private
    {
        Private(Context &context, Level &below, Tlb::Tables tables,
                model::AbsentData &absent, unsigned core);

        /** The request that one piece of an access makes. */
        Request requestFor(const Access &access, unsigned piece, Addr pc) const
        {
            const model::Piece &part = access.pieces[piece];
            return {part.paddr,
                    pc,
                    core,
                    access.writes(),
                    part.size == LineBytes && access.writesData(),
                    purposeOf(access),
                    Cause::Demand,
                    access.pointer + (piece ? access.pieces[0].size : 0)};
        }

        const std::uint8_t core;
        Cache l2, l1i, l1d;
        L2Port l2Port;
        Tlb tlb;
        model::L2Prefetcher prefetcher;
    };

    Hierarchy(Context &context, unsigned cores);

    Private &of(unsigned core) { return *privates[core]; }

    /** The memory that is left for a program's pages. */
    Addr frameBytes() const { return tables.base; }

    /** Clean a line to memory, and perhaps drop it from every cache. */
    void flush(unsigned core, Addr line, bool invalidate, Done done);

    /** Prefetch the larger tag arrays on the host, to simulate faster. */
    void expect(unsigned core, Addr paddr)
    {
        of(core).l2.expect(paddr);
        l3.expect(paddr);
    }

    /** Update the TLB and the caches as an access would, but in no time. */
    void warm(unsigned core, const Access &access);
    void warmFlush(Addr line, bool invalidate);

    MemoryController controller;

  private:
    /** @return Whether any copy was dirty. */
    bool cleanEverywhere(Addr line, bool invalidate);

    Context &context;
    const Tlb::Tables tables;
    const Cycle flushCycles;
    Cache l3;
    Interconnect interconnect;
    std::vector<std::unique_ptr<Private>> privates;
};

} // namespace mtesim::quick
