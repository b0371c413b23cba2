#include "model/arch/tag_checker.hh"

namespace mtesim::model
{

std::optional<Mismatch>
TagChecker::syncFault(const ThreadState &thread, const Access &access) const
{
    if (thread.reporting(access) != Reporting::Sync)
        return std::nullopt;
    return tags.check(access);
}

std::optional<Mismatch>
TagChecker::retire(ThreadState &thread, const Access &access)
{
    if (access.kind == AccessKind::TagLoad)
        ++counters.tag_loads;
    if (access.kind == AccessKind::TagStore) {
        ++counters.tag_stores;
        counters.dropped_tag_stores += access.onTaggedPage() ? 0 : 1;
        tags.store(access);
    }

    const Reporting reporting = thread.reporting(access);
    if (reporting != Reporting::None && !access.continuation)
        ++(access.writes() ? counters.checked_stores : counters.checked_loads);
    if (reporting != Reporting::Async)
        return std::nullopt;
    const auto mismatch = tags.check(access);
    if (mismatch) {
        ++counters.async_tag_faults;
        thread.asyncFaultPending = true;
    }
    return mismatch;
}

} // namespace mtesim::model
