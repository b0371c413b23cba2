#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "quicksim/timing/instruction.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/**
 * The pipes, cycle by cycle. An operation books the first free one as soon as
 * the time of its operands is known, so nothing has to search the issue queue.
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
        first_free = std::max(first_free, today + 1);
        Cycle cycle = std::max(earliest, first_free);
        const bool from_first = cycle == first_free;
        const Day claim = claims[unit.pipe];
        while (!hasRoom(cycle, claim))
            ++cycle;
        if (from_first)
            first_free = cycle;
        if (!unit.pipelined)
            cycle = occupy(unit, cycle);
        lastBooked = std::max(lastBooked, cycle);
        days[cycle] += claim;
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
        while (today < cycle && today < lastBooked)
            issued += issuedIn(std::exchange(days[++today], 0));
        today = cycle;
        return issued;
    }

    /** The next cycle in which anything issues. */
    Cycle nextIssue() const
    {
        Cycle cycle = today + 1;
        while (cycle < lastBooked && issuedIn(days[cycle]) == 0)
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
     * A cycle's bookings, counted in the bytes of one word: first by kind of
     * pipe. With `offsets` added, one too many sets a byte's top bit.
     */
    using Day = std::uint64_t;
    static constexpr unsigned MemoryByte = PipeKinds, IssuedByte = 7;
    static constexpr Day TopBits = 0x8080808080808080;

    static constexpr Day oneIn(unsigned byte) { return Day{1} << 8 * byte; }
    static unsigned issuedIn(Day day) { return day >> 8 * IssuedByte; }

    IssueCalendar(const Settings &settings, const Units &units);
    static Units unitsOf(const Settings &settings);

    bool hasRoom(Cycle cycle, Day claim) const
    {
        return ((days[cycle] + claim + offsets) & TopBits) == 0;
    }

    /** Find a run of free cycles, and take all but the first, which it gives.
     */
    Cycle occupy(const Unit &unit, Cycle from);

    const Units units;
    Day offsets = 0;
    /** What issuing to each kind of pipe adds to a day. */
    std::array<Day, PipeKinds> claims{};
    /** Before this cycle each kind of pipe is known to be fully booked. */
    std::array<Cycle, PipeKinds> firstFree{};
    Ring<Day> days;
    Cycle today = 0, lastBooked = 0;
};

} // namespace mtesim::quick
