#pragma once

#include <utility>

#include "quicksim/timing/ring.hh"
#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/** How often something has been booked in each of the next `span` cycles. */
class Bookings
{
  public:
    explicit Bookings(std::size_t span) : cycles(span) {}

    unsigned at(Cycle cycle)
    {
        return cycles[cycle].cycle == cycle ? cycles[cycle].count : 0;
    }

    void add(Cycle cycle) { cycles[cycle] = {cycle, at(cycle) + 1}; }

    /** @return A cycle's bookings, which are then forgotten. */
    unsigned take(Cycle cycle)
    {
        return at(cycle) ? std::exchange(cycles[cycle].count, 0) : 0;
    }

  private:
    struct Booked
    {
        Cycle cycle;
        unsigned count;
    };

    Ring<Booked> cycles;
};

} // namespace mtesim::quick
