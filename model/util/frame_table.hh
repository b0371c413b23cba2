#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** A sparse, two-level table with a record for each of some physical frames.
 */
template <typename Record>
class FrameTable
{
  public:
    Record *find(Addr paddr) const
    {
        const Addr top = paddr / ChunkBytes;
        return top < chunks.size() && chunks[top] ? slotOf(paddr).get()
                                                  : nullptr;
    }

    /** The frame's record, which is created if need be. */
    Record &obtain(Addr paddr)
    {
        if (Record *record = find(paddr))
            return *record;
        const Addr top = paddr / ChunkBytes;
        if (top >= chunks.size())
            chunks.resize(top + 1);
        if (!chunks[top])
            chunks[top] = std::make_unique<Chunk>();
        ++records;
        return *(slotOf(paddr) = std::make_unique<Record>());
    }

    void erase(Addr paddr)
    {
        if (find(paddr)) {
            slotOf(paddr).reset();
            --records;
        }
    }

    std::size_t size() const { return records; }

  private:
    static constexpr Addr ChunkFrames = 512,
                          ChunkBytes = ChunkFrames * PageBytes;
    using Chunk = std::array<std::unique_ptr<Record>, ChunkFrames>;

    std::unique_ptr<Record> &slotOf(Addr paddr) const
    {
        return (*chunks[paddr / ChunkBytes])[paddr / PageBytes % ChunkFrames];
    }

    std::vector<std::unique_ptr<Chunk>> chunks;
    std::size_t records = 0;
};

} // namespace mtesim::model
