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
        if (!empty() || !hierarchy.warmHit(core, access))
            add(core, access);
    }

    bool empty() const { return oldest == added; }

    /** Make the accesses that have waited long enough for the host. */
    void advance();

    /** Make every queued access, as before a flush or a frame's change. */
    void catchUp()
    {
        while (!empty())
            warmOldest();
    }

  private:
    /** How many accesses follow a miss before advance() makes the miss. */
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
