#pragma once

#include <array>
#include <deque>
#include <vector>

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
        return !timed || first[side].use(vaddr / PageBytes);
    }

    /** Translate an address that did not hit. */
    void miss(Side side, Addr vaddr, Done done);

    /** Fill the second level. On a hit there, `done` is called at once. */
    void prefetch(Addr vaddr, Done done);

    void warm(Side side, Addr vaddr)
    {
        if (!hit(side, vaddr))
            warmMiss(side, vaddr / PageBytes);
    }

  private:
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
    Addr descriptor(Addr index) const;
    Addr upperDescriptor(Addr page) const;

    L2Port &cache;
    const Tables tables;
    const bool timed;
    const Cycle secondCycles, walkCycles;
    unsigned idleWalkers;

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
