#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gem5::mte
{

/**
 * The accesses that decide what caches of any size hold, in order.
 *
 * Recent accesses are all kept. For older ones, the log keeps only each CPU's
 * last access of each kind to each line, as in the memory timestamp record of
 * Barr et al. (ISPASS 2005). Such a record alone would leave lines dirty that
 * had since been written back.
 */
class AccessLog
{
  public:
    enum Kind : std::uint8_t
    {
        Fetch,
        Read,
        ReadTags,
        Write,
        WriteLine,
        WriteTags,
        ReplaceTags,
        WriteBoth,
        WriteLineAndTags,
        // Cache maintenance, from here on.
        CleanToUnification,
        Clean,
        Flush,
    };

    struct Entry
    {
        /** The line's number: its address over its size. */
        std::uint64_t line : 48;
        std::uint64_t cpu : 12;
        std::uint64_t kind : 4;
    };

    void add(Entry entry)
    {
        if (repeats(entry))
            return;
        entries.push_back(entry);
        if (entries.size() >= compactAt)
            compact();
    }

    /** Drop the old entries that a later one supersedes. */
    void compact()
    {
        // For each CPU's page, the kinds that come later to each line.
        std::unordered_map<std::uint64_t, std::array<std::uint16_t, PageLines>>
            later;
        auto kept = entries.rbegin();
        for (auto at = entries.rbegin(); at != entries.rend(); ++at) {
            std::uint16_t &kinds =
                later[at->line / PageLines * filters.size() + at->cpu]
                     [at->line % PageLines];
            if (at - entries.rbegin() < Recent || !(kinds & bitOf(*at)))
                *kept++ = *at;
            kinds |= bitOf(*at);
        }
        entries.erase(entries.begin(), kept.base());
        compactAt = 2 * std::max<std::size_t>(entries.size(), Recent);
    }

    std::vector<Entry> entries;

  private:
    static constexpr std::ptrdiff_t Recent = 1 << 21;
    static constexpr std::size_t PageLines = 64;

    /**
     * A direct-mapped cache for each of a CPU's L1s. An access that hits here
     * would change nothing in an LRU cache with at least as many sets, so it
     * is not logged.
     */
    struct Filter
    {
        static constexpr std::size_t Sets = 64;
        struct Slot
        {
            std::uint64_t line = 0;
            std::uint16_t kinds = 0;
        };
        std::array<Slot, Sets> code, data;
    };

    static std::uint16_t bitOf(Entry entry) { return 1 << entry.kind; }

    bool repeats(Entry entry)
    {
        if (entry.cpu >= filters.size())
            filters.resize(entry.cpu + 1);
        const std::size_t set = entry.line % Filter::Sets;
        Filter &own = filters[entry.cpu];
        Filter::Slot &slot = (entry.kind == Fetch ? own.code : own.data)[set];
        const std::uint16_t before = slot.line == entry.line ? slot.kinds : 0;
        if (before & bitOf(entry))
            return true;

        // The access may take the line from another CPU.
        for (Filter &filter : filters) {
            if (entry.kind != Fetch && filter.data[set].line == entry.line)
                filter.data[set].kinds = 0;
        }
        slot.line = entry.line;
        slot.kinds =
            entry.kind >= CleanToUnification ? 0 : before | bitOf(entry);
        return false;
    }

    std::vector<Filter> filters;
    std::size_t compactAt = Recent;
};

} // namespace gem5::mte
