#pragma once

#include <vector>

#include "model/arch/page_tables.hh"

namespace mtesim::model
{

/** A guest's RAM with 48-bit, 4 KiB page tables, as Linux sets them up. */
class GuestTables
{
  public:
    static constexpr Addr Base = 0x40000000;
    /** Indexes of MAIR_EL1. */
    static constexpr std::uint64_t Normal = 0, Tagged = 1 << 2;

    /** `shift` is 12 for a page, or 21 for a block. */
    void map(Addr vaddr, Addr paddr, std::uint64_t attributes = Normal,
             unsigned shift = 12)
    {
        Addr table = Pointer(vaddr).isUpper() ? PageBytes : 0;
        for (unsigned at = 39; at > shift; at -= 9) {
            std::uint64_t &entry = entryOf(table, vaddr, at);
            if (!entry)
                entry = (Base + (lastTable += PageBytes)) | 3;
            table = alignDown(entry, PageBytes) - Base;
        }
        entryOf(table, vaddr, shift) =
            (Base + paddr) | attributes | (shift == 12 ? 3 : 1);
    }

    Walk walk(Addr vaddr) const { return tables.walk(ram, Pointer(vaddr)); }

    void setAsid(Addr asid) { tables.ttbr1 = (Base + PageBytes) | asid << 48; }

  private:
    std::uint64_t &entryOf(Addr table, Addr vaddr, unsigned shift)
    {
        return words[table / 8 + (vaddr >> shift) % 512];
    }

    std::vector<std::uint64_t> words = std::vector<std::uint64_t>(1 << 19);
    Addr lastTable = PageBytes;

  public:
    const GuestRam ram{reinterpret_cast<std::uint8_t *>(words.data()), Base,
                       4 << 20};
    PageTables tables{16 | 16 << 16 | 1 << 22 | 2U << 30, Base,
                      Base + PageBytes, 0xf0ff};
};

} // namespace mtesim::model
