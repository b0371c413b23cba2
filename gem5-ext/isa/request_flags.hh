#pragma once

#include "mem/request.hh"
#include "model/fill_policy.hh"

namespace gem5::mte
{

/**
 * Flags in a request's architecture bits, above the ones that Arm uses. A
 * cache's miss carries the request that caused it, so they reach memory.
 */
enum RequestFlag : Request::FlagsType
{
    /** The access touches tags and no data. */
    TagsOnlyAccess = 0x20,
    /** Moreover it overwrites every tag of its line. */
    ReplacesTags = 0x40,
    /** The access stores tags, with or without data. */
    WritesTags = 0x80,
};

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

} // namespace gem5::mte
