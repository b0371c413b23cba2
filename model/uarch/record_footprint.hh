#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "model/uarch/stream_table.hh"

namespace mtesim::model
{

/**
 * Treats a stride of several lines as a walk over an array of records, and
 * learns which parts of a record are used, by any instructions. It follows
 * one stride at a time, and a stream with that stride is a lead.
 */
class RecordFootprint
{
  public:
    static constexpr std::int64_t LongestStride = 2 * PageBytes;

    /**
     * A stream has taken another step, of less than LongestStride.
     * @return Whether it leads. A shorter run, such as one within a record,
     * does not displace a lead that is still in use.
     */
    bool follow(const StreamTable::Stream &stream)
    {
        const bool same = std::abs(stream.stride - lead.stride) < Line;
        if (!same && stream.run <= lead.run && sinceLead < Patience)
            return false;
        if (!same)
            leadOffset = 0;
        else if (stream.pc != lead.pc)
            leadOffset = offsetOf(stream.last.address());
        step += same ? 1 : Lifetime;
        lead = stream;
        sinceLead = 0;
        return true;
    }

    /** Where the lead's present record starts. */
    Addr origin() const { return lead.last.address() - leadOffset; }

    /** Learn from any miss. */
    void observe(Addr vaddr)
    {
        ++sinceLead;
        if (std::abs(static_cast<std::int64_t>(vaddr - origin())) >=
            RecordsInUse * std::abs(lead.stride))
            return;
        const std::int64_t offset = offsetOf(vaddr);
        Part &part = parts[offset / Line];
        if (part.expires <= step)
            part.first = part.last = offset;
        part = {std::min(part.first, offset), std::max(part.last, offset),
                step + Lifetime};
    }

    /** Call `visit` with the first and last offset of each part in use. */
    template <typename Visit>
    void forEachPart(Visit visit) const
    {
        unsigned lines = 0, extents = 0;
        bool within = false;
        for (std::int64_t at = 0; at < std::abs(lead.stride); at += Line) {
            const Part &part = parts[at / Line];
            const bool continues = std::exchange(within, part.expires > step);
            if (!within)
                continue;
            extents += continues ? 0 : 1;
            if (++lines > MostLines || extents > MostExtents)
                return;
            visit(part.first, part.last);
        }
    }

  private:
    static constexpr std::int64_t Line = LineBytes;
    /** A footprint has so many lines, in so many runs of adjacent ones. */
    static constexpr unsigned MostLines = 24, MostExtents = 5;
    /** A lead may be displaced by any run after so many misses without it. */
    static constexpr std::uint64_t Patience = 256;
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

    std::int64_t offsetOf(Addr vaddr) const
    {
        const std::int64_t size = std::abs(lead.stride);
        const auto distance = static_cast<std::int64_t>(vaddr - origin());
        return (distance % size + size) % size;
    }

    StreamTable::Stream lead;
    /** Which part of a record the lead reads. */
    std::int64_t leadOffset = 0;
    std::uint64_t step = 0, sinceLead = 0;
    std::array<Part, LongestStride / LineBytes> parts{};
};

} // namespace mtesim::model
