#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "model/arch/access.hh"
#include "model/util/frame_table.hh"

namespace mtesim::model
{

struct Mismatch
{
    /** The first byte of the access that lies in a wrongly tagged granule. */
    Pointer pointer;
    Tag memoryTag;
};

/**
 * The value of every allocation tag, by physical address. The table has no
 * timing, and holds only the frames that were given tags.
 */
class TagMemory
{
  public:
    /** Give a frame tags, all 0. A frame with tags keeps them. */
    void addFrame(Addr paddr) { frames.obtain(paddr); }
    void removeFrame(Addr paddr) { frames.erase(paddr); }

    bool hasFrame(Addr paddr) const { return frames.find(paddr) != nullptr; }

    std::size_t frameCount() const { return frames.size(); }

    /** What a tag load yields: 0 on a page with no tags. */
    Tag load(const Access &access) const;

    /** Perform a tag store. An untagged page ignores the store. */
    void store(const Access &access);

    /** Compare the pointer's tag with each tagged granule touched. */
    std::optional<Mismatch> check(const Access &access) const;

  private:
    /** Two tags to a byte. */
    using Frame = std::array<std::uint8_t, PageBytes / GranuleBytes / 2>;

    static Tag tagAt(const Frame &frame, Addr paddr);
    Frame *frameOf(const Piece &piece) const
    {
        return piece.tagged ? frames.find(piece.paddr) : nullptr;
    }

    FrameTable<Frame> frames;
};

} // namespace mtesim::model
