#include "model/arch/tag_arithmetic.hh"

#include <bitset>

namespace mtesim::model
{

namespace
{

std::uint64_t
signExtended(Pointer pointer)
{
    constexpr std::uint64_t Sign = 1ULL << 55;
    return (pointer.address() ^ Sign) - Sign;
}

/** SplitMix64's finaliser (Steele, Lea and Flood). */
std::uint64_t
mix(std::uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

} // namespace

Tag
stepTag(Tag from, unsigned steps, TagSet excluded)
{
    if (excluded == AllTags)
        return Tag{};
    const auto firstAllowed = [excluded](unsigned tag) {
        while ((excluded >> (tag % 16)) & 1)
            ++tag;
        return tag;
    };
    unsigned tag = valueOf(from);
    for (; steps > 0; --steps)
        tag = firstAllowed(tag + 1);
    return makeTag(firstAllowed(tag));
}

Tag
randomTag(std::uint64_t entropy, TagSet excluded)
{
    const unsigned allowed = 16 - std::bitset<16>(excluded).count();
    if (allowed == 0)
        return Tag{};
    return stepTag(makeTag(15), 1 + entropy % allowed, excluded);
}

std::uint64_t
randomNumber(std::uint64_t stream, std::uint64_t index)
{
    return mix(mix(stream) + (index + 1) * 0x9e3779b97f4a7c15);
}

Pointer
addWithTag(Pointer base, std::int64_t offset, unsigned steps, TagSet excluded)
{
    return (base + offset).withTag(stepTag(base.tag(), steps, excluded));
}

PointerDifference
subtractPointers(Pointer left, Pointer right)
{
    const std::uint64_t a = signExtended(left), b = signExtended(right);
    return {a - b, ((a - b) >> 63) != 0, a == b, a >= b};
}

} // namespace mtesim::model
