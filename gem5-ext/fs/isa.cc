#include "fs/isa.hh"

#include <utility>

#include "fs/booted_linux.hh"
#include "model/uarch/tlb.hh"

namespace gem5::mte
{

ISA::ISA(const MteISAParams &params)
    : ArmISA::ISA(params), kernel(*params.kernel),
      cpu(kernel.cpus.at(params.cpu_id))
{}

void
ISA::setMiscReg(RegIndex reg, RegVal value)
{
    switch (reg) {
    case ArmISA::MISCREG_SPSR_EL1:
        if (std::exchange(cpu.thread.checksOverridden, true))
            value |= model::PstateTco;
        break;
    case ArmISA::MISCREG_SP_EL0:
        kernel.observer->noteUserSp(cpu, model::Pointer(value));
        break;
    case ArmISA::MISCREG_ESR_EL1:
        if (ArmISA::CPSR(readMiscRegNoEffect(ArmISA::MISCREG_SPSR_EL1)).el ==
            0)
            kernel.observer->noteUserException(
                cpu, readMiscRegNoEffect(ArmISA::MISCREG_ELR_EL1),
                {static_cast<std::uint32_t>(value)});
        break;
    default:
        break;
    }
    ArmISA::ISA::setMiscReg(reg, value);
}

void
ISA::setMiscRegNoEffect(RegIndex reg, RegVal value)
{
    ArmISA::ISA::setMiscRegNoEffect(reg, value);
    switch (reg) {
    case ArmISA::MISCREG_CPSR:
        return readPstate();
    case ArmISA::MISCREG_SCTLR_EL1:
    case ArmISA::MISCREG_TCR_EL1:
    case ArmISA::MISCREG_TTBR0_EL1:
    case ArmISA::MISCREG_TTBR1_EL1:
    case ArmISA::MISCREG_MAIR_EL1:
        return readControls();
    default:
        return;
    }
}

void
ISA::startup()
{
    ArmISA::ISA::startup();
    if (!tc) // The CPU is switched out.
        return;
    readControls();
    readPstate();
}

void
ISA::readPstate()
{
    const ArmISA::CPSR pstate = readMiscRegNoEffect(ArmISA::MISCREG_CPSR);
    const unsigned level = pstate.el != 0;
    cpu.pan = pstate.pan;
    if (std::exchange(cpu.controls.level, level) == level)
        return;
    cpu.updateThread();
    kernel.observer->noteLevel(cpu);
}

void
ISA::readControls()
{
    const model::PageTables tables{
        readMiscRegNoEffect(ArmISA::MISCREG_TCR_EL1),
        readMiscRegNoEffect(ArmISA::MISCREG_TTBR0_EL1),
        readMiscRegNoEffect(ArmISA::MISCREG_TTBR1_EL1),
        readMiscRegNoEffect(ArmISA::MISCREG_MAIR_EL1)};
    cpu.controls.sctlr = readMiscRegNoEffect(ArmISA::MISCREG_SCTLR_EL1);
    cpu.controls.tcr = model::CheckControls::overridingTcma1(
        tables.tcr, kernel.params().tcma1);
    cpu.updateThread();
    cpu.translations.switchTo(tables);
    if (cpu.addressing.tlb)
        cpu.addressing.tlb->switchTo(kernel.memory->ram, tables);
}

} // namespace gem5::mte
