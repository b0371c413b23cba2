#pragma once

#include <algorithm>

#include "quicksim/timing/clock.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/** The cycles in which a core has work to do. The core skips all others. */
class Activity
{
  public:
    /** Cycles up to `span` ahead are bits of a ring, and others are events. */
    Activity(Clock &clock, std::size_t span)
        : clock(clock), span(span), words(span / WordBits + 2)
    {}

    /** Have the core run in a later cycle. */
    [[gnu::always_inline]] void at(Cycle cycle)
    {
        if (cycle <= clock.now() + span)
            soon(cycle);
        else
            atDistant(cycle);
    }

    /** As at(), for a cycle that is known to be within the span. */
    [[gnu::always_inline]] void soon(Cycle cycle)
    {
        words[cycle / WordBits] |= 1ULL << cycle % WordBits;
        last = std::max(last, cycle);
    }

    void nextCycle() { soon(clock.now() + 1); }

    /** Run the core in this cycle. Events run before the cores do. */
    void thisCycle() { soon(clock.now()); }

    bool isActive(Cycle cycle) const
    {
        return cycle <= last &&
               words[cycle / WordBits] >> cycle % WordBits & 1;
    }

    /** Whether the core is to run in this cycle. Clears the request. */
    bool take(Cycle now)
    {
        std::uint64_t &word = words[now / WordBits];
        if (!(word >> now % WordBits & 1))
            return false;
        word ^= 1ULL << now % WordBits;
        return true;
    }

    /** The core's next active cycle after this one. */
    Cycle next() const
    {
        for (Cycle cycle = clock.now() + 1; cycle <= last;
             cycle = (cycle | (WordBits - 1)) + 1) {
            if (const std::uint64_t rest =
                    words[cycle / WordBits] >> cycle % WordBits)
                return cycle + __builtin_ctzll(rest);
        }
        return Never;
    }

  private:
    static constexpr unsigned WordBits = 64;

    [[gnu::noinline]] void atDistant(Cycle cycle)
    {
        if (cycle != Never)
            clock.after(cycle - clock.now(), [this] { thisCycle(); });
    }

    Clock &clock;
    const std::size_t span;
    Ring<std::uint64_t> words;
    Cycle last = 0;
};

} // namespace mtesim::quick
