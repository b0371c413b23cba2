#include "fs/system_registers.hh"

#include "arch/arm/regs/misc.hh"
#include "arch/generic/isa.hh"
#include "model/arch/system_registers.hh"

namespace gem5::mte
{

namespace
{

namespace sysreg = model::sysreg;
using Operands = RegisterOp::Operands;

/** ID_AA64PFR1_EL1 with FEAT_MTE3, which has asymmetric mode. */
constexpr RegVal Mte3 = 0x300;
/** The bits of ID_AA64PFR0_EL1 for EL0 and EL1, and those without AArch32. */
constexpr RegVal LevelFields = 0xff, OnlyAArch64 = 0x11;
/** GMID_EL1 for blocks of 64 bytes. */
constexpr RegVal LineBlocks = 4;
/** CTR_EL0 for 64-byte lines, and caches that need no maintenance for code. */
constexpr RegVal CoherentCaches = 0xb444c004;

/** Null unless the register is one of MTE's. */
std::uint64_t *
mteRegister(CpuState &cpu, unsigned name)
{
    switch (name) {
    case sysreg::GcrEl1:
        return &cpu.registers.gcr;
    case sysreg::RgsrEl1:
        return &cpu.registers.rgsr;
    case sysreg::TfsrEl1:
        return &cpu.registers.tfsr;
    case sysreg::Tfsre0El1:
        return &cpu.registers.tfsre0;
    default:
        return nullptr;
    }
}

ArmISA::MiscRegIndex
stockRegister(unsigned name)
{
    return ArmISA::decodeAArch64SysReg(bits(name, 15, 14), bits(name, 13, 11),
                                       bits(name, 10, 7), bits(name, 6, 3),
                                       bits(name, 2, 0));
}

template <typename Op = PrivilegedOp, typename Value>
RegisterOp *
reading(const Encoding &encoding, Value value)
{
    return new Op("mrs", encoding,
                  {{xOrZero(bits(encoding.word(), 4, 0))}, {}},
                  [value](Operands &x) { x.out[0] = value(x); });
}

template <typename Op = PrivilegedOp>
RegisterOp *
readingConstant(const Encoding &encoding, RegVal value)
{
    return reading<Op>(encoding, [value](Operands &) { return value; });
}

/**
 * gem5 empties the pipeline before every MRS. These registers change only in
 * a serialising instruction or an exception, so a read need not wait.
 */
StaticInstPtr
decodeSteadyRead(const Encoding &encoding, ArmISA::MiscRegIndex reg)
{
    using namespace ArmISA;
    const auto value = [reg](Operands &x) { return x.xc.readMiscReg(reg); };
    switch (reg) {
    case MISCREG_TPIDR_EL0:
    case MISCREG_TPIDRRO_EL0:
    case MISCREG_DCZID_EL0:
        return reading<RegisterOp>(encoding, value);
    case MISCREG_SP_EL0:
    case MISCREG_TPIDR_EL1:
    case MISCREG_DAIF:
    case MISCREG_ELR_EL1:
    case MISCREG_SPSR_EL1:
    case MISCREG_ESR_EL1:
    case MISCREG_FAR_EL1:
    case MISCREG_SCTLR_EL1:
    case MISCREG_TCR_EL1:
    case MISCREG_TTBR0_EL1:
    case MISCREG_TTBR1_EL1:
        return reading(encoding, value);
    default:
        return nullptr;
    }
}

StaticInstPtr
decodeMrs(const Encoding &encoding, CpuState &cpu, unsigned name)
{
    if (const std::uint64_t *own = mteRegister(cpu, name)) {
        RegisterOp *read =
            reading(encoding, [own](Operands &) { return *own; });
        // An older access may yet record an asynchronous fault.
        read->setFlag(StaticInst::IsNonSpeculative);
        return read;
    }
    switch (name) {
    case sysreg::CtrEl0:
        return readingConstant<RegisterOp>(encoding, CoherentCaches);
    case sysreg::GmidEl1:
        return readingConstant(encoding, LineBlocks);
    case sysreg::IdAa64Pfr1El1:
        return readingConstant(encoding, Mte3);
    case sysreg::IdAa64Pfr0El1:
        return reading(encoding, [](Operands &x) {
            const RegVal all =
                x.xc.readMiscReg(ArmISA::MISCREG_ID_AA64PFR0_EL1);
            return (all & ~LevelFields) | OnlyAArch64;
        });
    default:
        break;
    }
    const ArmISA::MiscRegIndex reg = stockRegister(name);
    // Feature registers that are newer than gem5 read as zero.
    if (reg == ArmISA::MISCREG_UNKNOWN && name >= sysreg::encode(0, 0, 1, 0) &&
        name <= sysreg::encode(0, 0, 7, 7))
        return readingConstant(encoding, 0);
    return encoding.core.mte.refinements.registerReads
               ? decodeSteadyRead(encoding, reg)
               : nullptr;
}

StaticInstPtr
decodeMsr(const Encoding &encoding, CpuState &cpu, unsigned name)
{
    RegisterOp::Semantics write;
    if (std::uint64_t *own = mteRegister(cpu, name)) {
        write = [own, &cpu](Operands &x) {
            *own = x.in[0];
            cpu.updateThread();
        };
    } else if (name == sysreg::SpsrEl1) { // See fs/isa.hh.
        write = [](Operands &x) {
            x.xc.tcBase()->getIsaPtr()->setMiscRegNoEffect(
                ArmISA::MISCREG_SPSR_EL1, x.in[0]);
        };
    } else {
        return nullptr;
    }
    auto *inst = new PrivilegedOp(
        "msr", encoding, {{}, {xOrZero(bits(encoding.word(), 4, 0))}}, write);
    inst->serialise();
    return inst;
}

} // namespace

StaticInstPtr
decodeRegisterMove(const Encoding &encoding, CpuState &cpu)
{
    const std::uint32_t word = encoding.word();
    return (bits(word, 21) ? decodeMrs : decodeMsr)(encoding, cpu,
                                                    bits(word, 20, 5));
}

} // namespace gem5::mte
