#pragma once

#include <cstdint>

namespace mtesim::model
{

/** Bits `high` to `low` of an instruction word. */
constexpr unsigned
field(std::uint32_t word, unsigned high, unsigned low)
{
    return (word >> low) & ((1U << (high - low + 1)) - 1);
}

constexpr std::int64_t
signedField(std::uint32_t word, unsigned high, unsigned low)
{
    const std::int64_t sign = 1LL << (high - low);
    return (field(word, high, low) ^ sign) - sign;
}

} // namespace mtesim::model
