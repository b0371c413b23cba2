#pragma once

#include <array>

#include "model/arch/page_tables.hh"
#include "quicksim/timing/types.hh"

namespace mtesim::quick::system
{

/** One CPU's recent translations, which spare the host its walks. */
class AddressCache
{
  public:
    struct Entry
    {
        Addr page = 0, frame = 0;
        std::uint64_t generation = 0;
        bool tagged = false;
    };

    /** Null unless the address is mapped to RAM. */
    [[gnu::always_inline]] const Entry *find(const model::GuestRam &ram,
                                             Pointer pointer)
    {
        const Addr page = pointer.address() / PageBytes;
        Entry &entry = entries[page % entries.size()];
        if (entry.page == page &&
            entry.generation == generations[pointer.isUpper()])
            return &entry;
        const model::Walk walk = tables.walk(ram, pointer);
        if (!walk.reachesRam)
            return nullptr;
        entry = {page, model::alignDown(walk.paddr, PageBytes),
                 generations[pointer.isUpper()], walk.tagged};
        return &entry;
    }

    const model::PageTables &pageTables() const { return tables; }

    void switchTo(const model::PageTables &next)
    {
        tables = next;
        ++generations[0];
    }

    void forget()
    {
        for (std::uint64_t &generation : generations)
            ++generation;
    }

  private:
    model::PageTables tables;
    /** For the lower and the upper address range. */
    std::array<std::uint64_t, 2> generations{1, 1};
    std::array<Entry, 1024> entries;
};

} // namespace mtesim::quick::system
