#pragma once

#include <optional>

#include "model/arch/address.hh"
#include "model/arch/bit_fields.hh"

namespace mtesim::model
{

/** What a TLBI instruction of EL1 removes. */
struct TlbInvalidation
{
    /** Page numbers, of addresses without their top byte. */
    static constexpr Addr AllPages = 1ULL << 44;

    /** With no ASID, entries of every address space go. */
    std::optional<std::uint16_t> asid;
    Addr firstPage = 0, pages = AllPages;
    /** Whether the other cores' TLBs are affected too. */
    bool broadcast = false;

    static bool isEncodedBy(std::uint32_t word)
    {
        return (word & 0xffffe000) == 0xd5088000;
    }

    /** `operand` is the value of the instruction's register. */
    static TlbInvalidation decode(std::uint32_t word, std::uint64_t operand)
    {
        constexpr unsigned ByAddress = 1, WholeSpace = 2, AnySpace = 2;
        const unsigned crm = field(word, 11, 8), op2 = field(word, 7, 5);
        TlbInvalidation made;
        made.broadcast = crm < 6;
        if (op2 == WholeSpace || (op2 & (ByAddress | AnySpace)) == ByAddress)
            made.asid = operand >> 48;
        if (!(op2 & ByAddress))
            return made;
        if (crm == 1 || crm == 3 || crm == 7) {
            made.firstPage = operand % AllPages;
            made.pages = 1;
            return made;
        }
        // A range, in units of the granule that the operand names.
        const unsigned granule = 2 * (((operand >> 46) - 1) & 3);
        const auto start = static_cast<std::int64_t>(operand << 27) >> 27;
        made.firstPage = (static_cast<Addr>(start) << granule) % AllPages;
        made.pages = ((operand >> 39 & 31) + 1)
                     << (5 * (operand >> 44 & 3) + 1 + granule);
        return made;
    }
};

} // namespace mtesim::model
