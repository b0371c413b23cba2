#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "model/arch/address.hh"
#include "model/util/host_memory.hh"

namespace mtesim::model
{

/**
 * A small record for each of some physical frames. Frames are scattered all
 * over memory, so a hash table fits the host's caches better than a radix
 * tree. A record may move whenever another is created.
 */
template <typename Record>
class FrameTable
{
  public:
    const Record *find(Addr paddr) const
    {
        const Group &group = groups[indexOf(paddr / GroupBytes)];
        return group.present >> placeOf(paddr) & 1
                   ? &group.records[placeOf(paddr)]
                   : nullptr;
    }

    Record *find(Addr paddr)
    {
        return const_cast<Record *>(std::as_const(*this).find(paddr));
    }

    /** Prefetch a record into the host's caches, to simulate faster. */
    void expect(Addr paddr) const
    {
        const Group &group = groups[hashOf(paddr / GroupBytes)];
        prefetchOnHost(&group);
        prefetchOnHost(&group.records[placeOf(paddr)]);
    }

    /** The frame's record, which is created if need be. */
    Record &obtain(Addr paddr)
    {
        Record *record = find(paddr);
        return record ? *record : create(paddr);
    }

    void erase(Addr paddr)
    {
        if (Record *record = find(paddr)) {
            *record = {};
            groups[indexOf(paddr / GroupBytes)].present ^= 1U
                                                           << placeOf(paddr);
            --records;
        }
    }

    std::size_t size() const { return records; }

  private:
    static constexpr Addr GroupFrames = 4,
                          GroupBytes = GroupFrames * PageBytes;
    static constexpr Addr Unused = ~Addr{0};
    /** The table is kept this sparse, so that a search seldom probes twice. */
    static constexpr unsigned SlotsPerGroup = 3;

    /** Consecutive frames, which tend to be used together. */
    struct Group
    {
        Addr number = Unused;
        /** A bit for each frame that has a record. */
        unsigned present = 0;
        std::array<Record, GroupFrames> records{};
    };

    static unsigned placeOf(Addr paddr)
    {
        return paddr / PageBytes % GroupFrames;
    }

    std::size_t hashOf(Addr number) const
    {
        return (number * 0x9e3779b97f4a7c15 >> 32) & mask;
    }

    /** A group's slot; or else the unused slot where the group belongs. */
    std::size_t indexOf(Addr number) const
    {
        std::size_t index = hashOf(number);
        while (__builtin_expect(groups[index].number != number, false) &&
               groups[index].number != Unused)
            index = (index + 1) & mask;
        return index;
    }

    [[gnu::noinline]] Record &create(Addr paddr)
    {
        if (groupsUsed * SlotsPerGroup > groups.size())
            grow();
        Group &group = groups[indexOf(paddr / GroupBytes)];
        if (std::exchange(group.number, paddr / GroupBytes) == Unused)
            ++groupsUsed;
        group.present |= 1U << placeOf(paddr);
        ++records;
        return group.records[placeOf(paddr)];
    }

    void grow()
    {
        mask = 2 * mask + 1;
        for (Group &group : std::exchange(groups, Groups(mask + 1))) {
            if (group.number != Unused)
                groups[indexOf(group.number)] = std::move(group);
        }
    }

    using Groups = std::vector<Group, TableAllocator<Group>>;
    std::size_t mask = 63;
    Groups groups = Groups(mask + 1);
    std::size_t groupsUsed = 0, records = 0;
};

} // namespace mtesim::model
