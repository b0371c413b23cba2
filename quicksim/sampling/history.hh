#pragma once

#include <vector>

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** The address in a page, or a frame, with the same offset as `like`. */
constexpr Addr
addressOf(Addr page_number, Addr like = 0)
{
    return page_number * PageBytes + like % PageBytes;
}

/** One use of a cache line, with what it takes to warm the caches with it. */
struct Touch
{
    enum Use : std::uint8_t
    {
        Code,
        Read,
        ReadTags,
        Write,
        Zero,
        WriteTags,
        WriteTagsAndData,
        ReplaceTags,
        ReplaceTagsAndData,
        Clean,
        Invalidate,
    };

    /** The numbers of the virtual page and of its physical frame. */
    std::uint32_t page, frame;
    /** The line's number within the page. */
    std::uint8_t line;
    std::uint8_t core;
    Use use;
    bool tagged;

    static Touch of(unsigned core, Use use, Addr vaddr, Addr paddr,
                    bool tagged)
    {
        return {static_cast<std::uint32_t>(vaddr / PageBytes),
                static_cast<std::uint32_t>(paddr / PageBytes),
                static_cast<std::uint8_t>(vaddr % PageBytes / LineBytes),
                static_cast<std::uint8_t>(core),
                use,
                tagged};
    }

    /** How a tag instruction or a cache operation uses its line. */
    static Use useBy(const Instruction &inst);

    Addr vaddr() const { return addressOf(page, line * LineBytes); }
    Addr paddr() const { return addressOf(frame, line * LineBytes); }

    /** An access with the same effect on the caches, for a use of data. */
    Access access(Pointer pointer) const;
};

/** A touch shortly before a window, with what prefetchers need to learn. */
struct LateTouch
{
    Touch touch;
    /** The low half of the instruction count, to within a turn. */
    std::uint32_t when;
    Addr pc;
    Pointer pointer;
};

/**
 * The lines that a program used, oldest first. An LRU cache's contents depend
 * only on each line's last use, so a history need not keep the earlier uses,
 * nor more lines than the largest cache could hold.
 */
using History = std::vector<Touch>;

/**
 * Drop each touch that a later one supersedes, and then all but the newest
 * `depth`. A write survives a later read, since it may leave the line dirty.
 */
void compact(History &history, std::size_t depth);

} // namespace mtesim::quick
