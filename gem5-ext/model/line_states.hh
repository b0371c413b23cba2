#pragma once

#include <cstdint>
#include <unordered_map>

#include "model/address.hh"

namespace mtesim::model
{

/** Which halves of a cache line a transaction is about. */
struct Parts
{
    bool data = false;
    bool tags = false;
};

constexpr Parts DataOnly{true, false};
constexpr Parts TagsOnly{false, true};
constexpr Parts DataAndTags{true, true};

/**
 * What the caches know of a tagged line beyond "valid" and "dirty": which
 * half is dirty, and whether only its tags were fetched. It is kept here, by
 * physical address, so that an engine's caches need not know about tags.
 */
class LineStates
{
  public:
    void noteWrite(Addr paddr, Parts written);

    /** The halves that a write-back of this line carries. */
    Parts dirty(Addr paddr) const;
    void noteWriteBack(Addr paddr);

    void setLacksData(Addr paddr, bool lacks);
    bool lacksData(Addr paddr) const;

    void removeFrame(Addr paddr);

  private:
    /** A bit for each line of the frame. */
    struct Frame
    {
        std::uint64_t dirtyData = 0, dirtyTags = 0;
    };

    std::unordered_map<Addr, Frame> frames;
    /** Likewise; apart, because it is mostly empty and often asked. */
    std::unordered_map<Addr, std::uint64_t> withoutData;
};

} // namespace mtesim::model
