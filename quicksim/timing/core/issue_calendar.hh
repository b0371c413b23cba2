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

    /** Book the first cycle from `earliest` on that has not been passed. */
    [[gnu::always_inline]] Cycle book(Work work, Cycle earliest)
    {
        const Unit &unit = units[static_cast<unsigned>(work)];
        Cycle &first_free = firstFree[unit.pipe];
        first_free = std::max(first_free, current + 1);
        Cycle cycle = std::max(earliest, first_free);
        const bool from_first = cycle == first_free;
        const Bookings claim = claims[unit.pipe];
        while (!hasRoom(cycle, claim))
            ++cycle;
        if (from_first)
            first_free = cycle;
        if (!unit.pipelined)
            cycle = occupy(unit, cycle);
        lastBooked = std::max(lastBooked, cycle);
        table[cycle] += claim;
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
        while (current < cycle && current < lastBooked)
            issued += issuedIn(std::exchange(table[++current], 0));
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

    struct Unit
    {
        Pipe pipe;
        bool pipelined;
        std::uint16_t latency;
    };

    using Units = std::array<Unit, static_cast<unsigned>(Work::Flush) + 1>;

    /**
     * A cycle's bookings, counted in the bytes of one word: a byte for each
     * kind of pipe, then the totals. With `offsets` added, one too many sets a
     * byte's top bit.
     */
    using Bookings = std::uint64_t;
    static constexpr unsigned MemoryByte = PipeKinds, IssuedByte = 7;
    static constexpr Bookings TopBits = 0x8080808080808080;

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
    /** What an issue to each kind of pipe adds to a cycle's bookings. */
    std::array<Bookings, PipeKinds> claims{};
    /** Before this cycle each kind of pipe is known to be fully booked. */
    std::array<Cycle, PipeKinds> firstFree{};
    Ring<Bookings> table;
    Cycle current = 0, lastBooked = 0;
};

} // namespace mtesim::quick
