#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "model/uarch/stream_table.hh"

namespace mtesim::model
{

/**
 * Treats a stride of several lines as a walk over an array of records, and
 * learns which parts of a record are used, by any instructions. It follows
 * one stream at a time, the lead.
 */
class RecordFootprint
{
  public:
    static constexpr std::int64_t LongestStride = 2 * PageBytes;

    /** A stream has taken another step, of less than LongestStride. */
    void follow(const StreamTable::Stream &stream)
    {
        const bool same =
            std::abs(stream.stride - lead.stride) < std::int64_t{LineBytes};
        step += same ? 1 : Lifetime;
        lead = stream;
    }

    /** Learn from any miss. */
    void observe(Addr vaddr)
    {
        const std::int64_t size = std::abs(lead.stride);
        const auto distance =
            static_cast<std::int64_t>(vaddr - lead.last.address());
        if (std::abs(distance) >= RecordsInUse * size)
            return;
        const std::int64_t offset = (distance % size + size) % size;
        Part &part = parts[offset / LineBytes];
        if (part.expires <= step)
            part.first = part.last = offset;
        part = {std::min(part.first, offset), std::max(part.last, offset),
                step + Lifetime};
    }

    /** Call `visit` with each offset, from the lead's, that is in use. */
    template <typename Visit>
    void forEachOffset(Visit visit) const
    {
        for (std::int64_t at = 0; at < std::abs(lead.stride);
             at += LineBytes) {
            if (const Part &part = parts[at / LineBytes];
                part.expires > step) {
                visit(part.first);
                visit(part.last);
            }
        }
    }

  private:
    /** How many records an out-of-order core may be working on. */
    static constexpr std::int64_t RecordsInUse = 4;
    /** A part is forgotten if so many records pass without its use. */
    static constexpr std::uint64_t Lifetime = 8;

    /** A line's length of a record, which may straddle two lines. */
    struct Part
    {
        std::int64_t first, last;
        std::uint64_t expires;
    };

    StreamTable::Stream lead;
    std::uint64_t step = 0;
    std::array<Part, LongestStride / LineBytes> parts{};
};

} // namespace mtesim::model
