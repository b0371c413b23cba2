#pragma once

#include <cstdint>

/** @file System registers, as bits 20:5 of MRS and MSR name them. */

namespace mtesim::model::sysreg
{

constexpr unsigned
encode(unsigned op1, unsigned crn, unsigned crm, unsigned op2)
{
    return 3 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2;
}

constexpr unsigned IdAa64Pfr0El1 = encode(0, 0, 4, 0);
constexpr unsigned IdAa64Pfr1El1 = encode(0, 0, 4, 1);
constexpr unsigned GmidEl1 = encode(1, 0, 0, 4);
constexpr unsigned CtrEl0 = encode(3, 0, 0, 1);
constexpr unsigned SctlrEl1 = encode(0, 1, 0, 0);
constexpr unsigned RgsrEl1 = encode(0, 1, 0, 5);
constexpr unsigned GcrEl1 = encode(0, 1, 0, 6);
constexpr unsigned Ttbr0El1 = encode(0, 2, 0, 0);
constexpr unsigned Ttbr1El1 = encode(0, 2, 0, 1);
constexpr unsigned TcrEl1 = encode(0, 2, 0, 2);
constexpr unsigned SpsrEl1 = encode(0, 4, 0, 0);
constexpr unsigned SpEl0 = encode(0, 4, 1, 0);
constexpr unsigned TfsrEl1 = encode(0, 5, 6, 0);
constexpr unsigned Tfsre0El1 = encode(0, 5, 6, 1);
constexpr unsigned MairEl1 = encode(0, 10, 2, 0);
constexpr unsigned VbarEl1 = encode(0, 12, 0, 0);
constexpr unsigned IccSgi1rEl1 = encode(0, 12, 11, 5);

constexpr bool
isReadBy(std::uint32_t word, unsigned name)
{
    return word >> 5 == (0xd5200000 >> 5 | name);
}

constexpr bool
isWrittenBy(std::uint32_t word, unsigned name)
{
    return word >> 5 == (0xd5000000 >> 5 | name);
}

} // namespace mtesim::model::sysreg
