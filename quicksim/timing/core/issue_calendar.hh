#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "quicksim/timing/instruction.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/**
 * A reservation table for the execution pipes. An operation books the first
 * free cycle as soon as its operands' ready time is known, so no select logic
 * has to search the issue queue.
 */
class IssueCalendar
{
  public:
    explicit IssueCalendar(const Settings &settings);

    /** The first cycle that has not been passed, and so may be booked. */
    Cycle firstOpen() const { return current + 1; }

    /** Book the first free cycle from `earliest` on, which must be open. */
    [[gnu::always_inline]] Cycle book(Work work, Cycle earliest)
    {
        const Unit &unit = units[static_cast<unsigned>(work)];
        Cycle cycle = earliest;
        if (__builtin_expect(unit.blocks, false)) {
            cycle = occupy(unit, cycle);
        } else if (!hasRoom(cycle, unit.claim)) {
            Cycle &first_free = firstFree[unit.pipe];
            const bool from_first = cycle <= std::max(first_free, current + 1);
            cycle = std::max(cycle + 1, first_free);
            while (!hasRoom(cycle, unit.claim))
                ++cycle;
            first_free = from_first ? cycle : first_free;
        }
        table[cycle] += unit.claim;
        lastBooked = std::max(lastBooked, cycle);
        return cycle;
    }

    /** From issue until the result can be used. For a load, if it hits. */
    Cycle latency(Work work) const
    {
        return units[static_cast<unsigned>(work)].latency;
    }

    /** Move on to a cycle. @return How many operations have issued since. */
    unsigned pass(Cycle cycle)
    {
        unsigned issued = 0;
        for (Cycle passed = current, end = std::min(cycle, lastBooked);
             passed < end;)
            issued += issuedIn(std::exchange(table[++passed], 0));
        current = cycle;
        return issued;
    }

    /** The next cycle in which anything issues. */
    Cycle nextIssue() const
    {
        Cycle cycle = current + 1;
        while (cycle < lastBooked && issuedIn(table[cycle]) == 0)
            ++cycle;
        return cycle <= lastBooked ? cycle : Never;
    }

    /** How far ahead a booking can be. */
    const std::size_t span;

  private:
    enum Pipe : std::uint8_t
    {
        Integer,
        Multiply,
        Vector,
        Load,
        Store,
        PipeKinds,
    };

    /**
     * A cycle's bookings, counted in the bytes of one word: a byte for each
     * kind of pipe, then the totals. With `offsets` added, one too many sets a
     * byte's top bit.
     */
    using Bookings = std::uint64_t;
    static constexpr unsigned MemoryByte = PipeKinds, IssuedByte = 7;
    static constexpr Bookings TopBits = 0x8080808080808080;

    struct Unit
    {
        Pipe pipe;
        /** An unpipelined unit blocks its pipe for the whole latency. */
        bool blocks;
        std::uint32_t latency;
        /** What an issue adds to a cycle's bookings. */
        Bookings claim = 0;
    };

    using Units = std::array<Unit, static_cast<unsigned>(Work::Flush) + 1>;

    static constexpr Bookings oneIn(unsigned byte)
    {
        return Bookings{1} << 8 * byte;
    }
    static unsigned issuedIn(Bookings bookings)
    {
        return bookings >> 8 * IssuedByte;
    }

    IssueCalendar(const Settings &settings, const Units &units);
    static Units unitsOf(const Settings &settings);

    bool hasRoom(Cycle cycle, Bookings claim) const
    {
        return ((table[cycle] + claim + offsets) & TopBits) == 0;
    }

    /** Book an unpipelined unit after its issue cycle. @return That cycle. */
    Cycle occupy(const Unit &unit, Cycle from);

    const Units units;
    Bookings offsets = 0;
    /** Before this cycle each kind of pipe is known to be fully booked. */
    std::array<Cycle, PipeKinds> firstFree{};
    Ring<Bookings> table;
    Cycle current = 0, lastBooked = 0;
};

} // namespace mtesim::quick
