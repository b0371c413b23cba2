#pragma once

#include <cstdint>

#include "model/arch/bit_fields.hh"

namespace mtesim::model
{

/** ESR_EL1, which gives the cause of a synchronous exception. */
struct Syndrome
{
    /** An abort's status codes. The first three have the walk's level added.
     */
    enum Status : std::uint8_t
    {
        Translation = 0x04,
        AccessFlag = 0x08,
        Permission = 0x0c,
        TagCheck = 0x11,
        Alignment = 0x21,
    };

    std::uint32_t bits = 0;

    bool isSystemCall() const { return field(bits, 31, 26) == 0x15; }

    bool isTagCheckFault() const
    {
        return (field(bits, 31, 26) & ~1U) == 0x24 &&
               field(bits, 5, 0) == TagCheck;
    }

    Syndrome withStatus(unsigned status) const
    {
        return {(bits & ~0x3fU) | status};
    }
};

} // namespace mtesim::model
