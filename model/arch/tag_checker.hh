#pragma once

#include <optional>

#include "model/arch/tag_memory.hh"
#include "model/arch/thread_state.hh"
#include "model/util/counters.hh"

namespace mtesim::model
{

/**
 * The architectural effects of accesses. An engine calls the checker in
 * program order, and only for instructions that nothing older can still
 * squash.
 */
class TagChecker
{
  public:
    TagChecker(TagMemory &tags, Counters &counters)
        : tags(tags), counters(counters)
    {}

    /** The mismatch that stops this access from retiring, if there is one. */
    std::optional<Mismatch> syncFault(const ThreadState &thread,
                                      const Access &access) const
    {
        if (thread.reporting(access) != Reporting::Sync)
            return std::nullopt;
        return tags.check(access);
    }

    /**
     * Retire an access that did not fault: write a tag store's tags, or record
     * an asynchronous fault in `thread` and return the mismatch.
     */
    std::optional<Mismatch> retire(ThreadState &thread, const Access &access)
    {
        if (access.kind == AccessKind::TagLoad)
            ++counters.tag_loads;
        if (access.kind == AccessKind::TagStore)
            storeTags(access);

        const Reporting reporting = thread.reporting(access);
        if (reporting != Reporting::None && !access.continuation)
            ++(access.writes() ? counters.checked_stores
                               : counters.checked_loads);
        if (reporting != Reporting::Async)
            return std::nullopt;
        return checkAsync(thread, access);
    }

  private:
    void storeTags(const Access &access);
    std::optional<Mismatch> checkAsync(ThreadState &thread,
                                       const Access &access);

    TagMemory &tags;
    Counters &counters;
};

} // namespace mtesim::model
