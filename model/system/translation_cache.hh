#pragma once

#include <array>

#include "model/arch/page_tables.hh"

namespace mtesim::model
{

/** One CPU's recent translations, which spare the host its walks. */
class TranslationCache
{
  public:
    struct Entry
    {
        Addr page = 0, frame = 0;
        std::uint64_t generation = 0;
        bool tagged = false;
        PageRights rights;
    };

    /** Null unless the address is mapped to RAM. */
    [[gnu::always_inline]] const Entry *find(const GuestRam &ram,
                                             Pointer pointer)
    {
        const Addr page = pointer.address() / PageBytes;
        Entry &entry = entries[page % entries.size()];
        if (entry.page == page &&
            entry.generation == generations[pointer.isUpper()])
            return &entry;
        const Walk walk = tables.walk(ram, pointer);
        if (!walk.reachesRam)
            return nullptr;
        entry = {page, alignDown(walk.paddr, PageBytes),
                 generations[pointer.isUpper()], walk.tagged, walk.rights};
        return &entry;
    }

    const PageTables &pageTables() const { return tables; }

    void switchTo(const PageTables &next)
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
    PageTables tables;
    /** For the lower and the upper address range. */
    std::array<std::uint64_t, 2> generations{1, 1};
    std::array<Entry, 1024> entries;
};

} // namespace mtesim::model
