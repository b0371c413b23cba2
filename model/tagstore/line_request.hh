#pragma once

#include <cstdint>
#include <optional>

#include "model/tagstore/line_states.hh"
#include "model/uarch/memory_governor.hh"

namespace mtesim::model
{

/** A fill or a writeback of the last-level cache, and what caused it. */
struct LineRequest
{
    enum class Kind : std::uint8_t
    {
        /** A load, an instruction fetch or a page table walk. */
        Read,
        /** A store, an atomic or a tag store, which needs to own the line. */
        Write,
        /** A store's tag read, made for its check before commit. */
        StoreCheck,
        /** The L1's or the L2's prefetcher. */
        Prefetch,
        Writeback,
    };

    Kind kind = Kind::Read;
    /** The physical address of the data line. */
    Addr line = 0;
    /** Whether the line's data, its tags or both are to be moved. */
    Parts parts;
    /** A writeback has no core. */
    std::optional<unsigned> core;
    /** The instruction that missed or trained the prefetcher; or else 0. */
    Addr pc = 0;
    /** Outside a measured region. The core and the PC may then be missing. */
    bool warming = false;
};

/** The kind of a fill, from its cause and whether it is for writing. */
constexpr LineRequest::Kind
kindOf(MemoryGovernor::Cause cause, bool for_writing)
{
    using Kind = LineRequest::Kind;
    if (cause == MemoryGovernor::Cause::Demand)
        return for_writing ? Kind::Write : Kind::Read;
    return cause == MemoryGovernor::Cause::Prefetch ? Kind::Prefetch
                                                    : Kind::StoreCheck;
}

} // namespace mtesim::model
