#pragma once

#include <cstdint>

namespace mtesim::model
{

/** An address with no tag: virtual or physical, as the context says. */
using Addr = std::uint64_t;
using Cycle = std::uint64_t;

constexpr unsigned GranuleBytes = 16;
constexpr unsigned LineBytes = 64;
constexpr unsigned PageBytes = 4096;

constexpr Addr
alignDown(Addr addr, Addr unit)
{
    return addr & ~(unit - 1);
}

constexpr Addr
alignUp(Addr addr, Addr unit)
{
    return alignDown(addr + unit - 1, unit);
}

constexpr Addr
lineOf(Addr addr)
{
    return alignDown(addr, LineBytes);
}

/** A four-bit tag, of a pointer or of a granule of memory. */
enum class Tag : std::uint8_t
{
};

constexpr Tag
makeTag(std::uint64_t bits)
{
    return static_cast<Tag>(bits & 0xf);
}

constexpr unsigned
valueOf(Tag tag)
{
    return static_cast<unsigned>(tag);
}

/** A register's worth of pointer: an address, and a tag in bits 59:56. */
class Pointer
{
  public:
    constexpr Pointer() = default;
    constexpr explicit Pointer(std::uint64_t bits) : _bits(bits) {}

    constexpr std::uint64_t bits() const { return _bits; }
    constexpr Tag tag() const { return makeTag(_bits >> TagShift); }
    constexpr bool hasTopByte() const { return (_bits >> TagShift) != 0; }

    /** The address without the top byte, which translation ignores (TBI). */
    constexpr Addr address() const { return _bits & ((1ULL << TagShift) - 1); }

    /** Whether the address is in the upper range, which is the kernel's. */
    constexpr bool isUpper() const { return _bits >> (TagShift - 1) & 1; }

    constexpr Pointer withTag(Tag tag) const
    {
        return Pointer((_bits & ~(0xfULL << TagShift)) |
                       std::uint64_t{valueOf(tag)} << TagShift);
    }

    constexpr Pointer operator+(std::uint64_t offset) const
    {
        return Pointer(_bits + offset);
    }

  private:
    static constexpr unsigned TagShift = 56;
    std::uint64_t _bits = 0;
};

} // namespace mtesim::model
