#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/util/host_memory.hh"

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
        const Entry *set = setOf(key);
        prefetchOnHost(set);
        prefetchOnHost(set + ways - 1);
    }

    /** The entry that inserting a key would evict. */
    const Entry &victimOf(std::uint64_t key) { return setOf(key)[ways - 1]; }

    /** Find an entry, and make it the most recently used. */
    Entry *use(std::uint64_t key)
    {
        Entry *set = setOf(key);
        return set->key == key ? set : useOlder(set, key);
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

    template <typename Matches>
    void eraseIf(Matches matches)
    {
        for (Entry &entry : all) {
            while (entry.key != Empty && matches(entry.key))
                erase(&entry);
        }
    }

  private:
    static constexpr std::uint64_t Empty = (1ULL << 62) - 1;
    /** Up to this many entries, a loop is quicker than a call of memmove. */
    static constexpr int ShortMove = 3;

    Entry *setOf(std::uint64_t key) { return &all[(key & setMask) * ways]; }

    Entry *useOlder(Entry *set, std::uint64_t key) const
    {
#pragma GCC unroll 4
        for (Entry *entry = set + 1, *end = set + ways; entry != end;
             ++entry) {
            if (entry->key == key) {
                promote(set, entry, *entry);
                return set;
            }
        }
        return nullptr;
    }

    static void promote(Entry *set, Entry *leaving, Entry first)
    {
        if (leaving - set > ShortMove) {
            std::copy_backward(set, leaving, leaving + 1);
            *set = first;
            return;
        }
        for (Entry *entry = set; entry <= leaving; ++entry)
            std::swap(first, *entry);
    }

    const std::size_t ways, setMask;
    std::vector<Entry, TableAllocator<Entry>> all;
};

} // namespace mtesim::model
