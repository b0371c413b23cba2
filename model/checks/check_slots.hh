#pragma once

#include <algorithm>
#include <vector>

#include "model/arch/address.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The slots in which a core tracks checks whose tags are still on their way.
 * Checked loads, in any mode, and precisely checked stores hold one while they
 * read a line. Reads of the same line share a slot.
 */
class CheckSlots
{
  public:
    explicit CheckSlots(const Settings &settings)
        : capacity(settings.count("check_slots.count"))
    {}

    bool limited() const { return capacity != 0; }

    bool available(Addr paddr) const
    {
        return !limited() || slots.size() < capacity ||
               indexOf(paddr) < slots.size();
    }

    /** Hold a slot for a line, or share the slot that the line has. */
    void acquire(Addr paddr)
    {
        if (!limited())
            return;
        const std::size_t index = indexOf(paddr);
        if (index == slots.size())
            slots.push_back({lineOf(paddr), 0});
        ++slots[index].readers;
    }

    void release(Addr paddr)
    {
        if (!limited())
            return;
        Slot &slot = slots.at(indexOf(paddr));
        if (--slot.readers == 0) {
            slot = slots.back();
            slots.pop_back();
        }
    }

  private:
    struct Slot
    {
        Addr line;
        unsigned readers;
    };

    std::size_t indexOf(Addr paddr) const
    {
        return std::find_if(slots.begin(), slots.end(),
                            [paddr](const Slot &slot) {
                                return slot.line == lineOf(paddr);
                            }) -
               slots.begin();
    }

    const unsigned capacity;
    std::vector<Slot> slots;
};

} // namespace mtesim::model
