#include "model/arch/page_tables.hh"

#include <algorithm>
#include <array>
#include <utility>

namespace mtesim::model
{

namespace
{

constexpr unsigned AddressBits = 48, DescriptorShift = 3;
constexpr std::uint64_t Valid = 1, TableOrPage = 2, Contiguous = 1ULL << 52;
constexpr unsigned TaggedNormal = 0xf0;

constexpr std::uint64_t
lowBits(unsigned count)
{
    return (1ULL << count) - 1;
}

/** The log2 of the page size. TG0 and TG1 encode it differently. */
unsigned
granuleShift(std::uint64_t tcr, bool upper)
{
    constexpr std::array<unsigned, 4> Lower{12, 16, 14, 12},
        Upper{12, 14, 12, 16};
    return upper ? Upper[tcr >> 30 & 3] : Lower[tcr >> 14 & 3];
}

/** The log2 of how many entries the Contiguous bit joins. */
unsigned
contiguousShift(unsigned granule, unsigned shift)
{
    return granule == 12 ? 4 : shift == 14 ? 7 : 5;
}

/** Call `copy(paddr, done, bytes)` for each mapped page of a range. */
template <typename Copy>
std::size_t
forEachPage(const PageTables &tables, const GuestRam &ram, Pointer start,
            std::size_t bytes, Copy copy)
{
    std::size_t done = 0;
    while (done < bytes) {
        const Walk walk = tables.walk(ram, start + done);
        if (!walk.reachesRam)
            break;
        const std::size_t part = std::min<std::size_t>(
            bytes - done, PageBytes - walk.paddr % PageBytes);
        copy(walk.paddr, done, part);
        done += part;
    }
    return done;
}

} // namespace

Walk
PageTables::walk(const GuestRam &ram, Pointer pointer) const
{
    const bool upper = pointer.isUpper();
    const unsigned granule = granuleShift(tcr, upper);
    const unsigned stride = granule - DescriptorShift;
    const unsigned size_offset = tcr >> (upper ? 16 : 0) & 63;
    const unsigned bits = std::clamp(64 - size_offset, 25U, AddressBits);
    const Addr vaddr = pointer.bits() & lowBits(bits);

    Walk found;
    found.shift = granule;
    if (pointer.address() >> bits != (upper ? lowBits(56 - bits) : 0))
        return found;
    Addr table = (upper ? ttbr1 : ttbr0) & lowBits(AddressBits) & ~lowBits(4);
    for (unsigned shift = granule + (bits - granule - 1) / stride * stride;;
         shift -= stride) {
        found.level = 3 - (shift - granule) / stride;
        const Addr index = vaddr >> shift & lowBits(stride);
        const Addr at = table + (index << DescriptorShift) - ram.base;
        if (at >= ram.bytes)
            return found;
        found.upper = std::exchange(found.leaf, at);
        const std::uint64_t descriptor = ram.word(at);
        if (!(descriptor & Valid))
            return found;
        table = descriptor & lowBits(AddressBits) & ~lowBits(granule);
        if (shift > granule && (descriptor & TableOrPage)) {
            found.rights.restrictByTable(descriptor);
            continue;
        }

        found.mapped = true;
        found.rights.restrictByLeaf(descriptor);
        const unsigned type = mair >> (descriptor >> 2 & 7) * 8 & 0xff;
        found.paddr =
            ((table & ~lowBits(shift)) | (vaddr & lowBits(shift))) - ram.base;
        found.reachesRam = found.paddr < ram.bytes;
        found.tagged = type == TaggedNormal;
        found.shift =
            shift +
            (descriptor & Contiguous ? contiguousShift(granule, shift) : 0);
        return found;
    }
}

std::size_t
PageTables::read(const GuestRam &ram, Pointer from, void *to,
                 std::size_t bytes) const
{
    return forEachPage(
        *this, ram, from, bytes, [&](Addr paddr, auto done, auto part) {
            ram.read(paddr, static_cast<char *>(to) + done, part);
        });
}

std::size_t
PageTables::write(const GuestRam &ram, Pointer to, const void *from,
                  std::size_t bytes) const
{
    return forEachPage(
        *this, ram, to, bytes, [&](Addr paddr, auto done, auto part) {
            ram.write(paddr, static_cast<const char *>(from) + done, part);
        });
}

} // namespace mtesim::model
