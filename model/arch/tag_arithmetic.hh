#pragma once

#include <cstdint>

#include "model/arch/address.hh"

/** @file What the register-only MTE instructions compute. */

namespace mtesim::model
{

/** A set of tags: bit n stands for tag n. */
using TagSet = std::uint16_t;

constexpr TagSet AllTags = 0xffff;

/**
 * The `steps`-th allowed tag after `from`, wrapping. With no steps, the first
 * allowed tag at or after `from`. Tag 0 if none is allowed.
 */
Tag stepTag(Tag from, unsigned steps, TagSet excluded);

/** IRG: an allowed tag, each as likely as the next. Tag 0 if there is none. */
Tag randomTag(std::uint64_t entropy, TagSet excluded);

/**
 * The `index`-th number of a random stream. This is a pure function, so a core
 * can look ahead without a wrong path disturbing the sequence.
 */
std::uint64_t randomNumber(std::uint64_t stream, std::uint64_t index);

/** ADDG, and SUBG with a negative offset. */
Pointer addWithTag(Pointer base, std::int64_t offset, unsigned steps,
                   TagSet excluded);

struct PointerDifference
{
    std::uint64_t value;
    bool negative, zero, carry;
};

/** SUBP and SUBPS. Two 56-bit addresses cannot overflow, so V is clear. */
PointerDifference subtractPointers(Pointer left, Pointer right);

} // namespace mtesim::model
