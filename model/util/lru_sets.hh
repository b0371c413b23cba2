#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mtesim::model
{

/** The tag array of a set-associative cache or TLB, with LRU replacement. */
class LruSets
{
  public:
    struct Entry
    {
        std::uint64_t key : 62;
        std::uint64_t dirty : 1;
        /** Prefetched, and not used since. */
        std::uint64_t prefetched : 1;
    };

    /** The number of sets must be a power of two. */
    LruSets(std::size_t entries, unsigned ways)
        : ways(ways), setMask(entries / ways - 1),
          all(entries, Entry{Empty, 0, 0})
    {}

    Entry *find(std::uint64_t key)
    {
        Entry *set = setOf(key);
        for (Entry *entry = set, *end = set + ways; entry != end; ++entry) {
            if (entry->key == key)
                return entry;
        }
        return nullptr;
    }

    /** Prefetch a key's set into the host's caches, to simulate faster. */
    void expect(std::uint64_t key)
    {
        __builtin_prefetch(setOf(key));
        __builtin_prefetch(setOf(key) + ways - 1);
    }

    /** Find an entry, and make it the most recently used. */
    Entry *use(std::uint64_t key)
    {
        Entry *set = setOf(key);
        if (set->key == key)
            return set;
        Entry *entry = find(key);
        if (!entry)
            return nullptr;
        promote(set, entry, *entry);
        return set;
    }

    /** Insert a key that is absent. @return The evicted entry. */
    Entry insert(Entry entry)
    {
        Entry *set = setOf(entry.key);
        const Entry victim = set[ways - 1];
        promote(set, set + ways - 1, entry);
        return victim;
    }

    void erase(Entry *entry)
    {
        Entry *end = setOf(entry->key) + ways;
        *std::copy(entry + 1, end, entry) = {Empty, 0, 0};
    }

  private:
    static constexpr std::uint64_t Empty = (1ULL << 62) - 1;

    Entry *setOf(std::uint64_t key) { return &all[(key & setMask) * ways]; }

    static void promote(Entry *set, Entry *leaving, Entry first)
    {
        if (leaving == set + 1) // As when two streams alternate
            *leaving = *set;
        else
            std::copy_backward(set, leaving, leaving + 1);
        *set = first;
    }

    const unsigned ways;
    const std::size_t setMask;
    std::vector<Entry> all;
};

} // namespace mtesim::model
