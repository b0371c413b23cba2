#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "warming/access_log.hh"

namespace gem5::mte
{

/**
 * Reduces a sequence of accesses to what decides an LRU cache's final state:
 * for each resident line, one access of each kind since the line was filled.
 * Replaying only those accesses brings an empty cache of that shape to the
 * same state, dirty lines included.
 */
class SurvivingAccesses
{
  public:
    SurvivingAccesses(std::size_t sets, std::size_t ways)
        : sets(sets), ways(ways), lines(sets * ways)
    {}

    void add(AccessLog::Entry entry)
    {
        if (entry.kind == AccessLog::CleanToUnification)
            return;
        Line *const set = &lines[entry.line % sets * ways];
        Line *line = std::find_if(set, set + ways, [entry](const Line &way) {
            return way.kinds && way.last.line == entry.line;
        });
        if (line == set + ways) {
            line = std::min_element(set, set + ways, older);
            line->kinds = 0;
        }
        if (entry.kind == AccessLog::Flush)
            line->kinds = 0;
        if (entry.kind == AccessLog::Clean && line->kinds)
            line->kinds = 1 << AccessLog::Read;
        line->kinds |= 1 << entry.kind;
        line->last = entry;
        line->time = ++now;
    }

    /** Oldest first. A line's maintenance comes before its other accesses. */
    std::vector<AccessLog::Entry> inOrder() &&
    {
        std::sort(lines.begin(), lines.end(), older);
        std::vector<AccessLog::Entry> accesses;
        for (const Line &line : lines) {
            for (unsigned kind = AccessLog::Flush + 1; kind-- > 0;) {
                if (line.kinds >> kind & 1)
                    accesses.push_back({line.last.line, line.last.cpu, kind});
            }
        }
        return accesses;
    }

  private:
    struct Line
    {
        AccessLog::Entry last;
        std::uint32_t time;
        std::uint16_t kinds;
    };

    static bool older(const Line &a, const Line &b) { return a.time < b.time; }

    const std::size_t sets, ways;
    std::vector<Line> lines;
    std::uint32_t now = 0;
};

} // namespace gem5::mte
