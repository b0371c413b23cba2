#pragma once

#include "arch/arm/mmu.hh"
#include "mem/request.hh"
#include "model/tagstore/fill_policy.hh"
#include "model/uarch/memory_governor.hh"

namespace gem5::mte
{

/**
 * Flags in a request's architecture bits, above the ones that Arm uses.
 * Assumes that a cache's miss carries the request that caused it, so that the
 * flags reach memory.
 */
enum RequestFlag : Request::FlagsType
{
    /** The access touches tags and no data. */
    TagsOnlyAccess = 0x20,
    /** The access also overwrites every tag of its line. */
    ReplacesTags = 0x40,
    /** The access stores tags, with or without data. */
    WritesTags = 0x80,
};

static_assert((ArmISA::MMU::AlignmentMask | ArmISA::MMU::AllowUnaligned |
               ArmISA::MMU::UserMode) < TagsOnlyAccess &&
                  (Request::ARCH_BITS & WritesTags) != 0,
              "mtesim assumes that Arm leaves these request flags free.");

constexpr Request::FlagsType
flagsFor(::mtesim::model::FillPurpose purpose)
{
    using ::mtesim::model::FillPurpose;
    return (purpose != FillPurpose::Data ? TagsOnlyAccess : 0) |
           (purpose == FillPurpose::ReplaceTags ? ReplacesTags : 0);
}

inline ::mtesim::model::FillPurpose
fillPurpose(const Request &request)
{
    using ::mtesim::model::FillPurpose;
    const auto flags = request.getArchFlags();
    return (flags & ReplacesTags)     ? FillPurpose::ReplaceTags
           : (flags & TagsOnlyAccess) ? FillPurpose::Tags
                                      : FillPurpose::Data;
}

/**
 * A request's address has no tag, and its architecture bits are all taken. So
 * the stream ID holds the pointer tag and this flag. Assumes that only an
 * IOMMU would read the stream ID.
 */
constexpr std::uint32_t ForStoreCheck = 0x10;

inline void
notePointerTag(Request &request, ::mtesim::model::Tag tag,
               bool for_store_check = false)
{
    request.setStreamId(valueOf(tag) | (for_store_check ? ForStoreCheck : 0));
}

inline ::mtesim::model::Pointer
pointerOf(const Request &request)
{
    return ::mtesim::model::Pointer(request.getVaddr())
        .withTag(::mtesim::model::makeTag(
            request.hasStreamId() ? request.streamId() : 0));
}

/** Assumes that gem5's prefetchers give their requests this task ID. */
inline ::mtesim::model::MemoryGovernor::Cause
causeOf(const Request &request)
{
    using Cause = ::mtesim::model::MemoryGovernor::Cause;
    if (request.taskId() == context_switch_task_id::Prefetcher)
        return Cause::Prefetch;
    return request.hasStreamId() && (request.streamId() & ForStoreCheck)
               ? Cause::StoreCheck
               : Cause::Demand;
}

} // namespace gem5::mte
