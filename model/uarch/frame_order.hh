#pragma once

#include <initializer_list>

#include "model/arch/address.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The order in which fresh frames are handed out. On a long-running system
 * frames are scattered, so a cache's sets fill unevenly, and conflict misses
 * begin before the cache is full. Only the lower half of memory is shuffled,
 * which no tag store reserves.
 */
class FrameOrder
{
  public:
    explicit FrameOrder(const Settings &settings)
        : shuffled(settings.flag("dram.scatter_pages")
                       ? (Addr{settings.count("dram.size_mib")} << 20) / 2 /
                             RunBytes
                       : 0),
          seed(settings.count("dram.scatter_seed"))
    {}

    /** Frames from here up keep their places. */
    Addr shuffledBytes() const { return shuffled * RunBytes; }

    /** The frame to use in place of a sequentially allocated one. */
    Addr operator()(Addr frame) const
    {
        Addr number = frame / RunBytes;
        if (number >= shuffled)
            return frame;
        // Each step is a permutation, because `shuffled` is a power of two.
        number = (number + seed * 0x2545f491) % shuffled;
        for (const Addr odd : {0x9e3779b1U, 0x85ebca6bU, 0xc2b2ae35U}) {
            number = number * odd % shuffled;
            number ^= number >> 7;
        }
        return number * RunBytes + frame % RunBytes;
    }

  private:
    /** One way of an L1, which real cores index by virtual address. */
    static constexpr Addr RunBytes = 4 * PageBytes;

    const Addr shuffled, seed;
};

} // namespace mtesim::model
