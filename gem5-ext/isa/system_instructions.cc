#include "isa/system_instructions.hh"

#include "model/arch/encoding.hh"
#include "model/linux/features.hh"
#include "sim/core.hh"

namespace gem5::mte
{

using Operands = RegisterOp::Operands;

namespace
{

/** A register or operation, as bits 20:5 of MRS, MSR and SYS name it. */
constexpr unsigned
systemName(unsigned op0, unsigned op1, unsigned crn, unsigned crm,
           unsigned op2)
{
    return op0 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2;
}

enum SystemName : std::uint16_t
{
    Midr = systemName(3, 0, 0, 0, 0),
    Mpidr = systemName(3, 0, 0, 0, 5),
    Revidr = systemName(3, 0, 0, 0, 6),
    FirstFeatureRegister = systemName(3, 0, 0, 2, 0),
    LastFeatureRegister = systemName(3, 0, 0, 7, 7),
    Ctr = systemName(3, 3, 0, 0, 1),
    Dczid = systemName(3, 3, 0, 0, 7),
    Nzcv = systemName(3, 3, 4, 2, 0),
    Fpcr = systemName(3, 3, 4, 4, 0),
    Fpsr = systemName(3, 3, 4, 4, 1),
    Tpidr = systemName(3, 3, 13, 0, 2),
    Tpidrro = systemName(3, 3, 13, 0, 3),
    Cntfrq = systemName(3, 3, 14, 0, 0),
    Cntvct = systemName(3, 3, 14, 0, 2),
    DcZva = systemName(1, 3, 7, 4, 1),
    IcIvau = systemName(1, 3, 7, 5, 1),
    DcCvac = systemName(1, 3, 7, 10, 1),
    DcCvau = systemName(1, 3, 7, 11, 1),
    DcCivac = systemName(1, 3, 7, 14, 1),
};

constexpr std::uint32_t SpeculationBarrier = 0xd50330ff;

StaticInstPtr
undefined(const Encoding &encoding)
{
    return new Trap(encoding, Exception::Undefined);
}

template <typename Value>
RegisterOp *
registerRead(const Encoding &encoding, Value value)
{
    return new RegisterOp("mrs", encoding,
                          {{xOrZero(bits(encoding.word(), 4, 0))}, {}},
                          [value](Operands &x) { x.out[0] = value(x); });
}

StaticInstPtr
constantRead(const Encoding &encoding, RegVal value)
{
    return registerRead(encoding, [value](Operands &) { return value; });
}

/** Writes to these registers serialise, so a read need not. */
StaticInstPtr
unserialisedRead(const Encoding &encoding, ArmISA::MiscRegIndex reg)
{
    return registerRead(encoding,
                        [reg](Operands &x) { return x.xc.readMiscReg(reg); });
}

StaticInstPtr
decodeRead(const Encoding &encoding, unsigned name)
{
    using namespace ArmISA;
    const bool refined = encoding.core.mte.refinements.registerReads;
    switch (name) {
    case Midr:
        return unserialisedRead(encoding, MISCREG_MIDR_EL1);
    case Mpidr:
        return constantRead(encoding, 1U << 31);
    case Revidr:
        return constantRead(encoding, 0);
    case Cntfrq:
        return constantRead(encoding, model::abi::Billion);
    case Cntvct: {
        RegisterOp *read = registerRead(encoding, [](Operands &) {
            return curTick() / sim_clock::as_int::ns;
        });
        read->serialise();
        return read;
    }
    case Tpidr:
        return refined ? unserialisedRead(encoding, MISCREG_TPIDR_EL0)
                       : nullptr;
    case Dczid:
        return refined ? unserialisedRead(encoding, MISCREG_DCZID_EL0)
                       : nullptr;
    case Ctr:
    case Nzcv:
    case Fpcr:
    case Fpsr:
    case Tpidrro:
        return nullptr;
    default:
        if (name >= FirstFeatureRegister && name <= LastFeatureRegister)
            return constantRead(
                encoding, model::idRegister(encoding.core.mte.settings,
                                            model::IdRegister(name & 077)));
        return undefined(encoding);
    }
}

StaticInstPtr
decodeWrite(const Encoding &encoding, unsigned name)
{
    switch (name) {
    case IcIvau: // gem5's instruction caches are coherent.
        return noOperation("ic_ivau", encoding);
    case Nzcv:
    case Fpcr:
    case Fpsr:
    case Tpidr:
    case DcZva:
    case DcCvac:
    case DcCvau:
    case DcCivac:
        return nullptr;
    default:
        return undefined(encoding);
    }
}

StaticInstPtr
decodeHint(const Encoding &encoding)
{
    const std::uint32_t word = encoding.word();
    // WFE, WFI, SEV and SEVL: there are no interrupts to end a wait.
    const unsigned hint = bits(word, 11, 5);
    const bool waits = hint >= 2 && hint <= 5;
    const bool bti = (hint & ~6U) == 0x20;
    return waits || (bti && encoding.core.mte.refinements.bti)
               ? noOperation("hint", encoding)
               : nullptr;
}

} // namespace

StaticInstPtr
noOperation(const char *name, const Encoding &encoding)
{
    const StaticInstPtr inst = new RegisterOp(
        name, encoding, {{}, {}, No_OpClass}, [](Operands &) {});
    inst->setFlag(StaticInst::IsNop);
    return inst;
}

StaticInstPtr
decodeAtAnyLevel(const Encoding &encoding)
{
    const std::uint32_t word = encoding.word();
    const bool sve_or_sme = bits(word, 28, 27) == 0;
    const bool gem5_operation = bits(word, 31, 24) == 0xff;
    if (sve_or_sme || gem5_operation)
        return undefined(encoding);

    if (const auto kind = model::markerOf(word);
        kind && *kind <= model::Marker::Ready) {
        auto *marker = new RegisterOp(
            *kind == model::Marker::End ? "region_end" : "region_begin",
            encoding, {},
            [kind](Operands &x) { x.core.mte.mark(x.core.id, *kind); });
        marker->serialise();
        return marker;
    }
    if ((word & 0xfffff3ff) == 0xd50332bf &&
        encoding.core.mte.refinements.storeFences &&
        encoding.core.takesStoreFences())
        return new StoreFence(encoding);
    return nullptr;
}

StaticInstPtr
decodeUnderEmulation(const Encoding &encoding)
{
    if (StaticInstPtr inst = decodeAtAnyLevel(encoding))
        return inst;
    const std::uint32_t word = encoding.word();
    const auto matches = [word](std::uint32_t mask, std::uint32_t value) {
        return (word & mask) == value;
    };

    if (isExceptionReturn(word))
        return undefined(encoding);
    if (word == model::wordOf(model::Marker::Exit))
        return new Trap(encoding, Exception::Exit);
    if (word == model::wordOf(model::Marker::Fail))
        return new Trap(encoding, Exception::Fail);

    if (matches(0xff000000, 0xd4000000)) {
        if (matches(0xffe0001f, 0xd4200000))
            return new Trap(encoding, Exception::Breakpoint);
        const bool svc = matches(0xffe0001f, 0xd4000001);
        return svc ? nullptr : undefined(encoding);
    }

    if (!matches(0xffc00000, 0xd5000000))
        return nullptr;
    if (matches(0xfffff01f, 0xd503201f))
        return decodeHint(encoding);
    const bool barrier = matches(0xfffff01f, 0xd503301f);
    const bool changes_flags = matches(0xffffff9f, 0xd500401f);
    if (word == SpeculationBarrier) {
        RegisterOp *wait =
            new RegisterOp("sb", encoding, {}, [](Operands &) {});
        wait->serialise();
        return wait;
    }
    if (barrier || changes_flags)
        return nullptr;
    return bits(word, 21) ? decodeRead(encoding, bits(word, 20, 5))
                          : decodeWrite(encoding, bits(word, 20, 5));
}

} // namespace gem5::mte
