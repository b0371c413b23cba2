#include <array>
#include <cstdint>

#include "model/plugin.hh"

using namespace mtesim::model;

namespace
{

const CountKey Degree("pc_prefetch.degree", 2, {0, 16},
                      "Lines of tags fetched ahead of a stride; 0 for none");
const Counter Prefetches("tag_prefetches", "Tag prefetches sent to DRAM");

/** One line of tags covers this much data. */
constexpr std::int64_t Reach = 2048;

/**
 * Finds each instruction's stride through the lines of tags, and prefetches
 * along it. Addresses are physical, so a stride breaks where frames do.
 */
class PcPrefetcher : public TagPrefetcher
{
  public:
    explicit PcPrefetcher(const TagPrefetcherContext &context)
        : store(context.store), counters(context.counters),
          degree(Degree(context.settings))
    {}

    void observe(const LineRequest &request) override
    {
        if (request.pc == 0 || !request.core)
            return;
        Entry &entry = table[(request.pc / 4 + *request.core) % table.size()];
        const auto block = static_cast<std::int64_t>(request.line / Reach);
        if (entry.pc != request.pc || entry.core != *request.core)
            entry = {request.pc, *request.core, block};
        if (block == entry.block)
            return;

        const std::int64_t step = block - entry.block;
        const bool confirmed = step == entry.lastStep;
        entry.block = block;
        entry.lastStep = step;
        if (confirmed)
            entry.stride = step;
        for (unsigned n = 1; entry.stride != 0 && n <= degree; ++n) {
            if (store.prefetchTags((block + n * entry.stride) * Reach))
                ++counters[Prefetches];
        }
    }

  private:
    struct Entry
    {
        Addr pc = 0;
        unsigned core = 0;
        std::int64_t block = 0, lastStep = 0;
        /** The last step that was seen twice in a row. */
        std::int64_t stride = 0;
    };

    TagStore &store;
    Counters &counters;
    const unsigned degree;
    std::array<Entry, 64> table{};
};

[[maybe_unused]] const bool added = TagPrefetchers::add<PcPrefetcher>("pc");

} // namespace
