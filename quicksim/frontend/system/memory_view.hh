#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "quicksim/frontend/system/address_cache.hh"
#include "quicksim/timing/context.hh"

namespace mtesim::quick::system
{

/**
 * Places the guest's accesses in its RAM. The emulator holds the tags' values.
 * The model needs to know only which frames move with their tags, and a frame
 * does so if it was last reached through a tagged mapping.
 */
class MemoryView
{
  public:
    MemoryView(Context &context, const model::GuestRam &ram)
        : ram(ram), context(context), frames(ram.bytes / PageBytes)
    {}

    /** Fill in the pieces. False if the access faults, or is to a device. */
    [[gnu::always_inline]] bool place(AddressCache &cache, Access &access)
    {
        const unsigned first = std::min<unsigned>(
            access.size, LineBytes - access.pointer.bits() % LineBytes);
        access.pieces[1] = {};
        return place(cache, access.pointer, first, access.pieces[0]) &&
               (first == access.size ||
                place(cache, access.pointer + first, access.size - first,
                      access.pieces[1]));
    }

    [[gnu::always_inline]] bool place(AddressCache &cache, Pointer pointer,
                                      unsigned size, model::Piece &piece)
    {
        const AddressCache::Entry *page = cache.find(ram, pointer);
        if (!page)
            return false;
        piece = {page->frame + pointer.bits() % PageBytes, size, page->tagged};
        if (frames[page->frame / PageBytes].tagged != page->tagged)
            retype(page->frame, page->tagged);
        if (page->tagged && !pointer.isUpper())
            frames[page->frame / PageBytes].taggedForUser = true;
        return true;
    }

    /** The frames that were ever reached through a user's tagged mapping. */
    std::uint64_t pagesTagged() const
    {
        return std::count_if(frames.begin(), frames.end(),
                             [](Frame frame) { return frame.taggedForUser; });
    }

    /** A page of code, from which the launcher finds the file that it is of.
     */
    struct CodePage
    {
        Addr vaddr;
        std::string bytes;
    };

    /** Keep a copy of the page at `pc`, whose frame has the byte `paddr`. */
    void noteCode(Addr pc, Addr paddr)
    {
        const Addr frame = model::alignDown(paddr, PageBytes);
        const auto *start = reinterpret_cast<const char *>(ram.host + frame);
        codePages[frame] = {model::alignDown(pc, PageBytes),
                            {start, PageBytes}};
    }

    const model::GuestRam ram;
    /** By frame. */
    std::map<Addr, CodePage> codePages;

  private:
    struct Frame
    {
        bool tagged = false, taggedForUser = false;
    };

    [[gnu::noinline]] void retype(Addr frame, bool tagged)
    {
        context.beforeFramesChange();
        frames[frame / PageBytes].tagged = tagged;
        if (tagged)
            context.tags.addFrame(frame);
        else
            context.tags.removeFrame(frame);
    }

    Context &context;
    std::vector<Frame> frames;
};

} // namespace mtesim::quick::system
