#pragma once

#include <cstdint>

#include "model/util/counters.hh"
#include "model/util/time.hh"

namespace mtesim::model
{

/** Counts the waits of one load or tag read, and the cycles that they last. */
class Stall
{
  public:
    enum Cause : std::uint8_t
    {
        None,
        Forwarding,
        CheckSlot,
        ReadPort,
    };

    /**
     * Wait for `next` from this cycle on, or with None, stop waiting.
     * @return Whether this is the first wait for that cause.
     */
    bool switchTo(Cause next, Cycle now, Counters &counters)
    {
        countUntil(now, counters);
        cause = next;
        countedUntil = now;
        if (next == None || (causesMet >> next & 1))
            return false;
        causesMet |= 1 << next;
        ++(next == Forwarding  ? counters.forwards_lost
           : next == CheckSlot ? counters.check_slot_waits
                               : counters.port_waits);
        return true;
    }

    /** Count the cycles before `end`, so that a squash does not lose them. */
    void countUntil(Cycle end, Counters &counters)
    {
        if (cause == None || end <= countedUntil)
            return;
        (cause == Forwarding  ? counters.forwarding_stall_cycles
         : cause == CheckSlot ? counters.check_slot_stall_cycles
                              : counters.port_stall_cycles) +=
            end - countedUntil;
        countedUntil = end;
    }

  private:
    Cycle countedUntil = 0;
    Cause cause = None;
    /** A bit for each Cause. */
    std::uint8_t causesMet = 0;
};

} // namespace mtesim::model
