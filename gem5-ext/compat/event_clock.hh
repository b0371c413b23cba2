#pragma once

#include <algorithm>

#include "sim/eventq.hh"

namespace gem5::mte
{

/**
 * Moves an event queue's clock without running any event, and puts the clock
 * back on destruction. The cache warmer dates its accesses with this.
 *
 * Assumes that setCurTick only sets the time, even to an earlier one, and that
 * the caches' LRU policy dates a line by curTick().
 */
class BorrowedClock
{
  public:
    explicit BorrowedClock(EventQueue &queue)
        : queue(queue), now(queue.getCurTick())
    {}
    ~BorrowedClock() { queue.setCurTick(now); }

    BorrowedClock(const BorrowedClock &) = delete;
    BorrowedClock &operator=(const BorrowedClock &) = delete;

    /** The clock stops at 0. */
    void setTicksAgo(Tick ticks)
    {
        ticks = std::min(ticks, now);
        queue.setCurTick(now - ticks);
        fatal_if(
            curTick() != now - ticks,
            "mtesim assumes that an event queue's clock can be set back.");
    }

  private:
    EventQueue &queue;
    const Tick now;
};

} // namespace gem5::mte
