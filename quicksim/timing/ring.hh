#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mtesim::quick
{

/** A position in a sequence that only ever grows. */
using Serial = std::uint64_t;

/** A circular buffer, indexed by Serial, with a power-of-two capacity. */
template <typename T>
class Ring
{
  public:
    explicit Ring(std::size_t at_least)
    {
        while (mask + 1 < at_least)
            mask = 2 * mask + 1;
        slots.resize(mask + 1);
    }

    T &operator[](Serial serial) { return slots[serial & mask]; }
    const T &operator[](Serial serial) const { return slots[serial & mask]; }

  private:
    std::size_t mask = 0;
    std::vector<T> slots;
};

} // namespace mtesim::quick
