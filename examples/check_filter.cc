#include <algorithm>
#include <deque>

#include "model/plugin.hh"

using namespace mtesim::model;

namespace
{

const CountKey Entries("check_filter.entries", 4, {0, 64},
                       "Recently checked granules remembered; 0 for none");
const Counter Filtered("filtered_checks",
                       "Store checks that the filter saved");

/**
 * A store skips the checker if a recent store was checked against the same
 * granule with the same pointer tag. The store still reads its line, so the
 * core would notice another core's change to the tag.
 */
class CheckFilter : public CheckRule
{
  public:
    explicit CheckFilter(const CheckRuleContext &context)
        : counters(context.counters), entries(Entries(context.settings))
    {}

    bool needsCheck(const CheckedAccess &store) override
    {
        const Addr first = store.access.pointer.bits() / GranuleBytes;
        const Addr last =
            (store.access.pointer + (store.access.size - 1)).bits() /
            GranuleBytes;
        if (first == last && std::count(recent.begin(), recent.end(), first)) {
            ++counters[Filtered];
            return false;
        }
        recent.push_back(last);
        if (recent.size() > entries)
            recent.pop_front();
        return true;
    }

    Cycle commitCycle(const CheckedAccess &op, Cycle earliest) override
    {
        if (op.access.kind == AccessKind::TagStore)
            recent.clear();
        return earliest;
    }

  private:
    Counters &counters;
    const unsigned entries;
    /** Granule numbers, with the pointer's tag in their top bits. */
    std::deque<Addr> recent;
};

[[maybe_unused]] const bool added =
    CheckRules::add<CheckFilter>("check-filter");

} // namespace
