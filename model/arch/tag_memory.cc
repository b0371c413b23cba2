#include "model/arch/tag_memory.hh"

namespace mtesim::model
{

namespace
{

struct Nibble
{
    unsigned byte, shift;
};

Nibble
nibbleOf(Addr paddr)
{
    const unsigned granule = paddr % PageBytes / GranuleBytes;
    return {granule / 2, granule % 2 * 4};
}

} // namespace

Tag
TagMemory::tagAt(const Frame &frame, Addr paddr)
{
    const Nibble at = nibbleOf(paddr);
    return makeTag(frame[at.byte] >> at.shift);
}

Tag
TagMemory::load(const Access &access) const
{
    const Frame *frame = frameOf(access.pieces[0]);
    return frame ? tagAt(*frame, access.pieces[0].paddr) : Tag{};
}

void
TagMemory::store(const Access &access)
{
    for (const Piece &piece : access.pieces) {
        Frame *frame = frameOf(piece);
        for (unsigned done = 0; frame && done < piece.size;
             done += GranuleBytes) {
            const Nibble at = nibbleOf(piece.paddr + done);
            (*frame)[at.byte] &= ~(0xf << at.shift);
            (*frame)[at.byte] |= valueOf(access.newTag) << at.shift;
        }
    }
}

std::optional<Mismatch>
TagMemory::check(const Access &access) const
{
    Pointer start = access.pointer;
    for (const Piece &piece : access.pieces) {
        const Frame *frame = frameOf(piece);
        for (Addr at = piece.paddr; frame && at < piece.paddr + piece.size;
             at = alignDown(at, GranuleBytes) + GranuleBytes) {
            const Tag tag = tagAt(*frame, at);
            if (tag != access.pointer.tag())
                return Mismatch{start + (at - piece.paddr), tag};
        }
        start = start + piece.size;
    }
    return std::nullopt;
}

} // namespace mtesim::model
