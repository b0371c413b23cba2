#pragma once

#include <algorithm>

#include "model/system/frame_types.hh"
#include "model/system/translation_cache.hh"
#include "quicksim/timing/context.hh"

namespace mtesim::quick::system
{

using model::TranslationCache;

/**
 * Places the guest's accesses in its RAM. The emulator holds the tags' values,
 * so the model's tag memory says only which frames move with their tags.
 */
class MemoryView
{
  public:
    MemoryView(Context &context, const model::GuestRam &ram)
        : ram(ram), frames(ram.bytes, context.tags,
                           [&context] { context.beforeFramesChange(); })
    {}

    /** Fill in the pieces. False if the access faults, or is to a device. */
    [[gnu::always_inline]] bool place(TranslationCache &cache, Access &access)
    {
        const unsigned first = std::min<unsigned>(
            access.size, LineBytes - access.pointer.bits() % LineBytes);
        access.pieces[1] = {};
        return place(cache, access.pointer, first, access.pieces[0]) &&
               (first == access.size ||
                place(cache, access.pointer + first, access.size - first,
                      access.pieces[1]));
    }

    [[gnu::always_inline]] bool place(TranslationCache &cache, Pointer pointer,
                                      unsigned size, model::Piece &piece)
    {
        const TranslationCache::Entry *page = cache.find(ram, pointer);
        if (!page)
            return false;
        piece = {page->frame + pointer.bits() % PageBytes, size, page->tagged};
        frames.reached(page->frame, page->tagged, pointer);
        return true;
    }

    const model::GuestRam ram;
    model::FrameTypes frames;
};

} // namespace mtesim::quick::system
