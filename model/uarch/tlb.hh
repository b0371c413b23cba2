#pragma once

#include <array>
#include <deque>
#include <vector>

#include "model/arch/page_tables.hh"
#include "model/arch/tlb_invalidation.hh"
#include "model/uarch/l2_port.hh"
#include "model/util/lru_sets.hh"
#include "model/util/lru_table.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The time that one core takes to translate: two levels of TLB, and walkers
 * that read page tables through the L2 cache. The second level looks up one
 * page at a time. A walk reads the last level's descriptor, and first the
 * descriptor above if that misses in the walk cache.
 *
 * With no kernel, the page tables are a flat array of 4 KiB pages. Under a
 * kernel they are the guest's own. An entry of the lower address range then
 * belongs to an ASID, and the second level holds a larger page as one entry.
 */
class Tlb
{
  public:
    enum Side : std::uint8_t
    {
        Instruction,
        Data,
        /** A prefetch, which fills only the second level. */
        Neither,
    };

    /** The memory that holds descriptors, in page order, wrapping round. */
    struct Tables
    {
        Addr base, bytes;

        /** At the top of the memory for data, with room to describe it all. */
        static Tables atTopOf(Addr data_bytes)
        {
            const Addr bytes = alignUp(data_bytes / 512, PageBytes);
            return {data_bytes - bytes, bytes};
        }
    };

    Tlb(const Settings &settings, L2Port &cache, Tables tables);

    bool hit(Side side, Addr vaddr)
    {
        return !timed || first[side].use(pageOf(vaddr));
    }

    /** Translate an address that did not hit. */
    void miss(Side side, Addr vaddr, Done done);

    /** Fill the second level. On a hit there, `done` is called at once. */
    void prefetch(Addr vaddr, Done done);

    void warm(Side side, Addr vaddr)
    {
        if (!hit(side, vaddr))
            warmMiss(side, pageOf(vaddr));
    }

    /** From now on, translate with a guest's own page tables. */
    void switchTo(const GuestRam &memory, const PageTables &registers);

    /** Translate with the guest's own page tables, and with no side effect. */
    std::optional<Addr> peek(Addr vaddr) const;

    void invalidate(const TlbInvalidation &what);

  private:
    /** What a walk of a page reads, and the page's key in the second level. */
    struct Path
    {
        Addr key, upper, leaf;
    };

    /** A page's number, with its ASID above. */
    Addr pageOf(Addr vaddr) const
    {
        return vaddr / PageBytes | spaces[Pointer(vaddr).isUpper()];
    }

    Path pathOf(Addr page) const;
    Addr keyOf(Addr page) const;

    struct Waiter
    {
        Addr page;
        Side side;
        Done done;
    };

    void warmMiss(Side side, Addr page);
    void lookUp();
    /** Remove a page's waiters. The result lasts until the next call. */
    std::vector<Waiter> &takeFrom(std::vector<Waiter> &waiters, Addr page);
    void awaitWalk(Waiter waiter);
    void startWalks();
    void readLeaf(Addr page);
    void finishWalk(Addr page);
    void deliver(const Waiter &waiter);
    Addr flatDescriptor(Addr index) const;

    L2Port &cache;
    const Tables tables;
    const bool timed;
    const Cycle secondCycles, walkCycles;
    unsigned idleWalkers;

    /** `ram.host` is null while the tables are flat. */
    GuestRam ram;
    PageTables guestTables;
    /** What pageOf() adds for the lower and for the upper address range. */
    std::array<Addr, 2> spaces{};

    std::array<LruTable, 2> first;
    LruSets second;
    LruTable walkCache;

    std::vector<Waiter> arriving;
    bool lookingUp = false;
    /** Requests that missed in both levels. */
    std::vector<Waiter> waiting;
    /** Pages that are waiting for a free walker. */
    std::deque<Addr> unwalked;
    std::vector<Waiter> taken;
};

} // namespace mtesim::model
