#include "model/tagstore/tag_cache.hh"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace mtesim::model
{

TagCache::TagCache(const Settings &settings)
    : ways(settings.count("tagstore.cache_ways"))
{
    const unsigned lines =
        settings.count("tagstore.cache_kib") * (1024 / LineBytes);
    if (ways == 0 || lines % ways != 0)
        throw std::invalid_argument("the tag cache's ways do not divide it");
    sets.resize(lines / ways);
    replacement = Replacements::make(settings.text("tagstore.replacement"),
                                     {lines / ways, ways});
}

bool
TagCache::contains(Addr line) const
{
    if (!enabled())
        return false;
    const auto &set = sets[setOf(line)];
    return std::any_of(set.begin(), set.end(), [line](const Entry &entry) {
        return entry.line == line;
    });
}

bool
TagCache::lookup(Addr line, bool write)
{
    if (!enabled())
        return false;
    auto &set = sets[setOf(line)];
    for (unsigned way = 0; way < set.size(); ++way) {
        if (set[way].line == line) {
            set[way].dirty |= write;
            replacement->touched(setOf(line), way);
            return true;
        }
    }
    return false;
}

std::optional<Addr>
TagCache::insert(Addr line, bool dirty)
{
    Entry leaving{line, dirty};
    if (enabled()) {
        auto &set = sets[setOf(line)];
        unsigned way = set.size();
        if (way < ways)
            set.push_back({0, false});
        else
            way = replacement->victim(setOf(line));
        std::swap(leaving, set.at(way));
        replacement->inserted(setOf(line), way);
    }
    return leaving.dirty ? std::optional(leaving.line) : std::nullopt;
}

} // namespace mtesim::model
