#pragma once

#include "model/tagstore/fill_policy.hh"
#include "model/uarch/memory_governor.hh"
#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

using Cause = model::MemoryGovernor::Cause;

/** A core's request for one line. */
struct Request
{
    Addr paddr = 0;
    /** The PC, by which prefetchers tell streams apart; or 0. */
    Addr pc = 0;
    std::uint8_t core = 0;
    bool write = false;
    /** A write of all the line's data, which therefore is not fetched. */
    bool overwritesLine = false;
    model::FillPurpose purpose = model::FillPurpose::Data;
    Cause cause = Cause::Demand;
    /** The tagged virtual address, for a request to the L1 that has a PC. */
    Pointer pointer{};
};

/**
 * A level of the memory system, as the one above sees it. A request pays its
 * latencies on the way down, and its line comes back up in no time.
 */
class Level
{
  public:
    virtual ~Level() = default;

    virtual void fetch(const Request &request, Done done) = 0;

    /** Update the cached lines as `fetch` would, but in no time. */
    virtual void warm(const Request &request) = 0;

    virtual void writeBack(Addr line) = 0;
};

} // namespace mtesim::quick
