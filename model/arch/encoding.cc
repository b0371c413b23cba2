#include "model/arch/encoding.hh"

#include <array>

#include "model/arch/address.hh"
#include "model/arch/bit_fields.hh"

namespace mtesim::model
{

namespace
{

constexpr unsigned Sp = 31;
constexpr std::uint32_t AllButRt = 0xffffffe0;

constexpr std::int64_t
signedGranules(std::uint32_t word, unsigned high, unsigned low)
{
    return signedField(word, high, low) * GranuleBytes;
}

struct Pattern
{
    TagOp op;
    const char *name;
    std::uint32_t mask, bits;
};

/** In the order of TagOp. */
constexpr std::array<Pattern, 17> Patterns{{
    {TagOp::Irg, "irg", 0xffe0fc00, 0x9ac01000},
    {TagOp::Ldg, "ldg", 0xffe00c00, 0xd9600000},
    {TagOp::Stg, "stg", 0xffe00000, 0xd9200000},
    {TagOp::St2g, "st2g", 0xffe00000, 0xd9a00000},
    {TagOp::Stzg, "stzg", 0xffe00000, 0xd9600000},
    {TagOp::Stz2g, "stz2g", 0xffe00000, 0xd9e00000},
    {TagOp::Stgp, "stgp", 0xfe400000, 0x68000000},
    {TagOp::DcGva, "dc_gva", AllButRt, 0xd50b7460},
    {TagOp::DcGzva, "dc_gzva", AllButRt, 0xd50b7480},
    {TagOp::Addg, "addg", 0xffc0c000, 0x91800000},
    {TagOp::Subg, "subg", 0xffc0c000, 0xd1800000},
    {TagOp::Gmi, "gmi", 0xffe0fc00, 0x9ac01400},
    {TagOp::Subp, "subp", 0xffe0fc00, 0x9ac00000},
    {TagOp::Subps, "subps", 0xffe0fc00, 0xbac00000},
    {TagOp::SetTco, "msr_tco", 0xfffff0ff, 0xd503409f},
    {TagOp::WriteTco, "msr_tco", AllButRt, 0xd51b42e0},
    {TagOp::ReadTco, "mrs_tco", AllButRt, 0xd53b42e0},
}};

/** Both families of tag store give form 0 to instructions that EL0 lacks. */
std::optional<TagInstruction>
indexed(TagInstruction inst, unsigned form)
{
    if (form == 0)
        return std::nullopt;
    inst.indexing = form == 1   ? Indexing::Post
                    : form == 3 ? Indexing::Pre
                                : Indexing::Offset;
    return inst;
}

std::optional<TagInstruction>
decodeOperands(TagOp op, std::uint32_t word)
{
    TagInstruction inst{op, field(word, 4, 0), field(word, 9, 5),
                        field(word, 20, 16)};
    switch (op) {
    case TagOp::Addg:
    case TagOp::Subg:
        inst.immediate = field(word, 21, 16) * GranuleBytes;
        if (op == TagOp::Subg)
            inst.immediate = -inst.immediate;
        inst.tagSteps = field(word, 13, 10);
        return inst;
    case TagOp::Ldg:
        inst.immediate = signedGranules(word, 20, 12);
        return inst;
    case TagOp::Stg:
    case TagOp::St2g:
    case TagOp::Stzg:
    case TagOp::Stz2g:
        inst.immediate = signedGranules(word, 20, 12);
        return indexed(inst, field(word, 11, 10));
    case TagOp::Stgp:
        inst.immediate = signedGranules(word, 21, 15);
        inst.rm = field(word, 14, 10);
        return indexed(inst, field(word, 24, 23));
    case TagOp::SetTco:
        inst.immediate = field(word, 8, 8);
        return inst;
    default:
        return inst;
    }
}

bool
isSingleRegisterForm(std::uint32_t word)
{
    return (word & 0x3b000000) == 0x38000000;
}

bool
writesBack(std::uint32_t word)
{
    const bool pair = (word & 0x3a000000) == 0x28000000;
    const bool structure = (word & 0xbe000000) == 0x0c000000;
    if (pair || structure)
        return field(word, 23, 23) != 0;
    if (!isSingleRegisterForm(word))
        return false;
    // With bit 21 set, only LDRAA and LDRAB can write back.
    return field(word, 21, 21) ? field(word, 11, 10) == 3
                               : field(word, 10, 10) != 0;
}

} // namespace

const char *
nameOf(TagOp op)
{
    return Patterns.at(static_cast<unsigned>(op)).name;
}

std::optional<TagInstruction>
decodeTagInstruction(std::uint32_t word)
{
    for (const Pattern &pattern : Patterns) {
        if ((word & pattern.mask) == pattern.bits)
            return decodeOperands(pattern.op, word);
    }
    return std::nullopt;
}

std::optional<TagInstruction>
decodeTagBlockInstruction(std::uint32_t word)
{
    const unsigned opc = field(word, 23, 22);
    if ((word & 0xff3ffc00) != 0xd9200000 || opc == 1)
        return std::nullopt;
    const TagOp op = opc == 0   ? TagOp::DcGzva
                     : opc == 2 ? TagOp::DcGva
                                : TagOp::Ldg;
    return TagInstruction{op, field(word, 4, 0), field(word, 9, 5)};
}

bool
isUnprivileged(std::uint32_t word)
{
    return (word & 0x3f200c00) == 0x38000800;
}

TagStoreShape
shapeOf(TagOp store)
{
    switch (store) {
    case TagOp::St2g:
        return {2 * GranuleBytes, false};
    case TagOp::Stz2g:
        return {2 * GranuleBytes, true};
    case TagOp::DcGva:
        return {LineBytes, false};
    case TagOp::DcGzva:
        return {LineBytes, true};
    default:
        return {GranuleBytes, store != TagOp::Stg};
    }
}

bool
hasRegisterOffset(std::uint32_t word)
{
    return isSingleRegisterForm(word) && (word & 0x00200c00) == 0x00200800;
}

bool
isCheckedForm(std::uint32_t word)
{
    constexpr std::uint32_t DcZva = 0xd50b7420;
    if ((word & AllButRt) == DcZva)
        return true;
    const bool loadOrStore = (word & 0x0a000000) == 0x08000000;
    const bool literal = (word & 0x3b000000) == 0x18000000;
    if (!loadOrStore || literal)
        return false;
    return field(word, 9, 5) != Sp || writesBack(word) ||
           hasRegisterOffset(word);
}

std::uint32_t
plainCacheMaintenance(std::uint32_t word)
{
    constexpr std::uint32_t Cvac = 0xd50b7a20, Civac = 0xd50b7e20;
    const unsigned crm = field(word, 11, 8), op2 = field(word, 7, 5);
    const bool dcAtEl0 = (word & 0xfffff000) == 0xd50b7000;
    if (!dcAtEl0 || (op2 != 1 && op2 != 3 && op2 != 5))
        return word;
    if (crm == 10 || crm == 12 || crm == 13)
        return Cvac | field(word, 4, 0);
    return crm == 14 ? Civac | field(word, 4, 0) : word;
}

} // namespace mtesim::model
