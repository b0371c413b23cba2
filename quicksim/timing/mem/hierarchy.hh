#pragma once

#include <memory>
#include <vector>

#include "model/uarch/l2_prefetcher.hh"
#include "quicksim/timing/mem/cache.hh"
#include "quicksim/timing/mem/interconnect.hh"
#include "quicksim/timing/mem/l2_port.hh"
#include "quicksim/timing/mem/memory_controller.hh"
#include "quicksim/timing/mem/mesh_port.hh"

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
                model::AbsentData &absent, unsigned core,
                model::Counters &misses);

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

    /**
     * Prefetch on the host what an access will need, to simulate faster.
     * @return Whether the access would miss in the L1.
     */
    bool expect(unsigned core, Addr paddr)
    {
        Private &own = of(core);
        if (own.l1d.holds(paddr))
            return false;
        expectMiss(own, paddr);
        return true;
    }

    /** A while after expect(), prefetch for the miss's writebacks. */
    void expectVictims(unsigned core, Addr paddr);

    /** Update the TLB and the caches as an access would, but in no time. */
    [[gnu::always_inline]] void warm(unsigned core, const Access &access)
    {
        if (!warmHit(core, access))
            warmInFull(of(core), access);
    }

    /**
     * Warm for an untagged access that hits in the first TLB and the L1.
     * @return False for any other access, which must be the next to warm.
     */
    [[gnu::always_inline]] bool warmHit(unsigned core, const Access &access)
    {
        Private &own = of(core);
        const model::Piece &first = access.pieces[0];
        return !first.tagged && access.pieces[1].size == 0 &&
               own.tlb.hit(Tlb::Data, access.pointer.address()) &&
               own.l1d.hitQuietly(first.paddr, access.writes());
    }

    void warmFlush(unsigned core, Addr line, bool invalidate);

    /** A line that missed in a core's L2. */
    struct Miss
    {
        Addr line;
        bool inL3Too;
        /** A load or store asked for it, not a prefetcher or a table walk. */
        bool byDemand;
    };

    /** Have `observer(core, miss)` called for each miss that is timed. */
    void observeMisses(std::function<void(unsigned, Miss)> observer);
    /**
     * Have a miss happen again: evict the line from the caches that it missed
     * in, and fetch it unless the core's own access is to do that.
     */
    void repeat(unsigned core, Miss miss);

    MemoryController controller;

  private:
    void expectMiss(Private &own, Addr paddr);
    void warmInFull(Private &own, const Access &access);
    void warmPiece(Private &own, const Access &access, unsigned piece);
    /** @return Whether any copy was dirty. */
    bool cleanEverywhere(unsigned core, Addr line, bool invalidate);

    Context &context;
    const Tlb::Tables tables;
    const Cycle flushCycles;
    /** Each core has a process of its own, so no line is ever shared. */
    const bool isRateRun;
    Cache l3;
    Interconnect interconnect;
    MeshPort meshPort;
    std::vector<std::unique_ptr<Private>> privates;
};

} // namespace mtesim::quick
