#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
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

    std::size_t size() const { return mask + 1; }

  private:
    std::size_t mask = 0;
    std::vector<T> slots;
};

/** A queue in a Ring that grows, and so allocates only while it is growing. */
template <typename T>
class Fifo
{
  public:
    bool empty() const { return head == tail; }
    std::size_t size() const { return tail - head; }

    /** The reference lasts until the next push. */
    T &front() { return ring[head]; }
    void pop() { ++head; }

    void push(T item)
    {
        if (size() == ring.size())
            grow();
        ring[tail++] = std::move(item);
    }

  private:
    [[gnu::noinline]] void grow()
    {
        Ring<T> larger(2 * ring.size());
        for (Serial serial = head; serial < tail; ++serial)
            larger[serial] = std::move(ring[serial]);
        ring = std::move(larger);
    }

    Ring<T> ring{8};
    Serial head = 0, tail = 0;
};

} // namespace mtesim::quick
