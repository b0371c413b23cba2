#include "model/arch/tag_checker.hh"

namespace mtesim::model
{

[[gnu::noinline]] void
TagChecker::storeTags(const Access &access)
{
    ++counters.tag_stores;
    counters.dropped_tag_stores += access.onTaggedPage() ? 0 : 1;
    tags.store(access);
}

[[gnu::noinline]] std::optional<Mismatch>
TagChecker::checkAsync(ThreadState &thread, const Access &access)
{
    const auto mismatch = tags.check(access);
    if (mismatch) {
        ++counters.async_tag_faults;
        thread.asyncFaultPending = true;
    }
    return mismatch;
}

} // namespace mtesim::model
