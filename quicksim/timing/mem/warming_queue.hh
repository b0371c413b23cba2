#pragma once

#include <array>

#include "quicksim/timing/mem/hierarchy.hh"

namespace mtesim::quick
{

/**
 * Warms the hierarchy a few accesses late. The arrays of the larger caches do
 * not fit the host's caches, and the lag lets the host fetch what a miss needs
 * in the background. Accesses keep their order, and the queue is emptied
 * before the clock moves, so the result is that of Hierarchy::warm.
 */
class WarmingQueue
{
  public:
    WarmingQueue(Context &context, Hierarchy &hierarchy);

    [[gnu::always_inline]] void warm(unsigned core, const Access &access)
    {
        if (oldest != added || !hierarchy.warmHit(core, access))
            add(core, access);
    }

    /** Do all that is queued, as before a flush or a change to a frame's tags.
     */
    void catchUp()
    {
        while (oldest != added)
            warmOldest();
    }

  private:
    /** The most accesses that may follow a miss before the miss is made. */
    static constexpr unsigned Lag = 12;

    struct Entry
    {
        Access access;
        unsigned core;
        /** Only a guess, since the accesses ahead have yet to be made. */
        bool misses;
    };

    Entry &at(unsigned position) { return entries[position % entries.size()]; }
    void add(unsigned core, const Access &access);
    void warmOldest();

    Clock &clock;
    Hierarchy &hierarchy;
    std::array<Entry, 16> entries{};
    unsigned oldest = 0, added = 0;
    bool catchUpScheduled = false;
};

} // namespace mtesim::quick
