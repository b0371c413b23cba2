#pragma once

#include <bitset>
#include <cstdint>

#include "model/arch/address.hh"

namespace mtesim::model
{

/**
 * Detects a sweep through nearly every line in one direction. The accesses may
 * come from any instructions, and may be slightly out of order.
 */
class SweepDetector
{
  public:
    /** 1 for upwards, -1 for downwards. */
    explicit SweepDetector(int direction) : direction(direction) {}

    /** @return Whether this address advances a sweep. */
    bool observe(Addr vaddr)
    {
        const auto line = static_cast<std::int64_t>(vaddr / LineBytes);
        const std::int64_t ahead = (line - front) * direction;
        if (ahead > LongestJump || ahead <= -Window) {
            seen = 0;
        } else if (ahead <= 0) {
            seen.set(-ahead);
            return false;
        } else {
            seen <<= ahead;
        }
        front = line;
        const bool dense = seen.count() >= Dense;
        seen.set(0);
        return dense;
    }

    int direction;

  private:
    static constexpr std::int64_t Window = 32, LongestJump = 12;
    static constexpr unsigned Dense = 20;

    std::int64_t front = 0;
    /** Which lines were accessed, counting backwards from `front`. */
    std::bitset<Window> seen;
};

} // namespace mtesim::model
