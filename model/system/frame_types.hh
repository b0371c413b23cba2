#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/arch/tag_memory.hh"
#include "model/util/time.hh"

namespace mtesim::model
{

/**
 * Decides which frames of a booted guest move with their tags. A frame does
 * so if it was last reached through a tagged mapping.
 */
class FrameTypes
{
  public:
    /** `with_tags` is kept to just those frames. */
    FrameTypes(Addr ram_bytes, TagMemory &with_tags, Done before_change)
        : withTags(with_tags), beforeChange(std::move(before_change)),
          frames(ram_bytes / PageBytes)
    {}

    /** `pointer` has led to a frame. @return Whether its type changed. */
    [[gnu::always_inline]] bool reached(Addr frame, bool tagged,
                                        Pointer pointer)
    {
        Frame &type = frames[frame / PageBytes];
        if (tagged && !pointer.isUpper())
            type.taggedForUser = true;
        if (type.tagged == tagged)
            return false;
        retype(frame, tagged);
        return true;
    }

    /** The frames that were ever reached through a user's tagged mapping. */
    std::uint64_t pagesTagged() const
    {
        return std::count_if(frames.begin(), frames.end(),
                             [](Frame frame) { return frame.taggedForUser; });
    }

  private:
    struct Frame
    {
        bool tagged = false, taggedForUser = false;
    };

    [[gnu::noinline]] void retype(Addr frame, bool tagged)
    {
        beforeChange();
        frames[frame / PageBytes].tagged = tagged;
        if (tagged)
            withTags.addFrame(frame);
        else
            withTags.removeFrame(frame);
    }

    TagMemory &withTags;
    const Done beforeChange;
    std::vector<Frame> frames;
};

} // namespace mtesim::model
