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

    /** The pointer, with the core's number in bits that are otherwise 0. */
    std::uint64_t bits;
    /** The low half of the PC, by which prefetchers tell streams apart. */
    std::uint32_t pc;
    /** A frame's number takes 26 bits. The rest hold the other fields. */
    std::uint32_t frameAndUse;

    static constexpr unsigned CoreShift = 48;

    static Touch of(unsigned core, Addr pc, Pointer pointer,
                    const model::Piece &piece, Use use)
    {
        return {(pointer.bits() & ~(0xffULL << CoreShift)) | Addr{core}
                                                                 << CoreShift,
                static_cast<std::uint32_t>(pc),
                static_cast<std::uint32_t>(piece.paddr / PageBytes << 6 |
                                           piece.tagged << 4 | use)};
    }

    /** How a tag instruction or a cache operation uses its line. */
    static Use useBy(const Instruction &inst);

    unsigned core() const { return bits >> CoreShift & 0xff; }
    Pointer pointer() const { return Pointer(bits & ~(0xffULL << CoreShift)); }
    Addr vaddr() const { return bits & ((1ULL << CoreShift) - 1); }
    std::uint32_t frame() const { return frameAndUse >> 6; }
    Addr paddr() const { return addressOf(frame(), bits); }
    bool tagged() const { return frameAndUse & 16; }
    /** Whether the line was new to a cache of about an L2's size. */
    bool missed() const { return frameAndUse & 32; }
    void setMissed() { frameAndUse |= 32; }
    Use use() const { return static_cast<Use>(frameAndUse & 15); }
    bool isData() const { return use() != Code && use() < Clean; }

    /** An access with the same effect on the caches, for a use of data. */
    Access access() const;
};

/** A touch shortly before a window. */
struct LateTouch
{
    Touch touch;
    /** The low half of the instruction count, to within a turn. */
    std::uint32_t when;
    /** The page had no frame until then, so no prefetch could reach it. */
    bool pageFault;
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
 * The newest misses survive too, since prefetchers act on a line's first use.
 */
void compact(History &history, std::size_t depth);
void compact(std::vector<LateTouch> &history, std::size_t depth);

} // namespace mtesim::quick
