#pragma once

#include <cstdint>

#include "model/arch/access.hh"
#include "model/util/frame_table.hh"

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
 * What the caches know of a line beyond "valid" and "dirty": which
 * half is dirty, and which half was never read from memory. It is kept here,
 * by physical address, so that an engine's caches need not know about tags.
 */
class LineStates
{
  public:
    /** Call it as a store, an atomic or a tag store commits. */
    void noteWrite(const Access &write);

    /** The halves of a dirty line that have been modified. */
    Parts dirty(Addr paddr) const;
    /** The halves of a dirty line whose values the caches have in full. */
    Parts held(Addr paddr) const;
    void noteWriteBack(Addr paddr);

    /** A whole-line write such as DC ZVA has missed, and read nothing. */
    void noteAllocationWithoutFill(Addr paddr);
    /** The line has been read from memory. */
    void noteFill(Addr paddr);

    void setLacksData(Addr paddr, bool lacks);
    bool lacksData(Addr paddr) const;

    void removeFrame(Addr paddr) { frames.erase(paddr); }

  private:
    /** A bit for each line of the frame. */
    struct Frame
    {
        std::uint64_t dirtyData = 0, dirtyTags = 0, withoutData = 0;
        /** Never read; and all overwritten since the last write-back. */
        std::uint64_t unreadTags = 0, replacedTags = 0;
    };

    FrameTable<Frame> frames;
};

} // namespace mtesim::model
