#pragma once

#include <algorithm>

#include "arch/arm/insts/misc64.hh"
#include "arch/arm/insts/pseudo.hh"

/** @file The vector and floating-point arithmetic that gem5 cannot execute. */

namespace gem5::mte
{

/** Assumes that gem5's decoder gives one of these for a word that it lacks. */
inline bool
isPlaceholder(const StaticInst &stock)
{
    return dynamic_cast<const UnknownOp64 *>(&stock) ||
           dynamic_cast<const FailUnimplemented *>(&stock) ||
           dynamic_cast<const WarnUnimplemented *>(&stock);
}

/**
 * Whether gem5 takes a word for another instruction, or gives other results
 * than QEMU. tests/engines/test_vector_arithmetic.py finds such words.
 */
inline bool
stockIsWrong(std::uint32_t word)
{
    struct Group
    {
        std::uint32_t mask, value;
    };
    static constexpr Group Wrong[] = {
        {0xff38e000, 0x04188000}, // SVE shifts by wide elements
        {0xff20f000, 0x04208000}, // and without a predicate
        {0xff20f800, 0x0400c000}, // MAD under P0 or P1, taken for a clamp
        {0xff20fc00, 0x04207400}, // SQRDMULH
        {0xff3fe000, 0x04048000}, // ASRD
        {0xff3dc000, 0x2524c000}, // SQADD and SQSUB of an immediate
        {0xff20c000, 0x64204000}, // BFDOT, FMLALB and their like
        {0xff208000, 0x64208000},
        {0xfffffc00, 0x5e280800}, // SHA1H
        // gem5 overflows a signed integer in these, so they depend on
        // the compiler that built it.
        {0xbfe0f400, 0x0ea07400}, // SABD and SABA of words
        {0xffbfe000, 0x048c0000}, // SVE's SABD of words and doublewords
    };
    return std::any_of(
        std::begin(Wrong), std::end(Wrong),
        [word](Group group) { return (word & group.mask) == group.value; });
}

} // namespace gem5::mte
