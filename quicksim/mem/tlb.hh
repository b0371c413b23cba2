#pragma once

#include <array>
#include <deque>
#include <vector>

#include "quicksim/base/clock.hh"
#include "quicksim/mem/level.hh"
#include "quicksim/mem/lru_sets.hh"
#include "quicksim/mem/lru_table.hh"

namespace mtesim::quick
{

/**
 * The time that one core takes to translate: two levels of TLB, and walkers
 * that read page tables through the L2 cache. A walk reads the last level's
 * descriptor, and before it the one above unless a walk cache has that.
 */
class Tlb
{
  public:
    enum Side : std::uint8_t
    {
        Instruction,
        Data,
    };

    /** Where descriptors are taken to lie: in order of page, wrapping. */
    struct Tables
    {
        Addr base, bytes;
    };

    Tlb(const Settings &settings, Clock &clock, Level &cache, Tables tables,
        unsigned core);

    bool hit(Side side, Addr vaddr)
    {
        return !timed || first[side].use(vaddr / PageBytes);
    }

    /** Translate an address that did not hit. */
    void miss(Side side, Addr vaddr, Done done);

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
    void startWalks();
    void readLeaf(Addr page);
    void finishWalk(Addr page);
    void deliver(const Waiter &waiter);
    Request descriptor(Addr index) const;
    Request upperDescriptor(Addr page) const;

    Clock &clock;
    Level &cache;
    const Tables tables;
    const std::uint8_t core;
    const bool timed;
    const Cycle secondCycles;
    unsigned idleWalkers;

    std::array<LruTable, 2> first;
    LruSets second;
    LruTable walkCache;

    std::deque<Waiter> arriving;
    /** Those that missed both levels, and their pages that await a walker. */
    std::vector<Waiter> waiting;
    std::deque<Addr> unwalked;
};

} // namespace mtesim::quick
