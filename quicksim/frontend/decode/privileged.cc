#include "quicksim/frontend/decode/privileged.hh"

#include "model/arch/bit_fields.hh"
#include "model/arch/system_registers.hh"
#include "model/arch/tlb_invalidation.hh"

namespace mtesim::quick
{

namespace
{

/** The instruction executes at the head of the ROB. */
void
executeAtHead(Instruction &inst, Special special, bool serialises)
{
    inst.work = Work::Barrier;
    inst.branch = Branch::None;
    inst.special = special;
    inst.serialises = serialises;
    inst.notifies = special == Special::SystemCall ||
                    special == Special::ExceptionReturn ||
                    special == Special::WaitForInterrupt ||
                    special >= Special::InvalidateTlb;
}

Special
ofRegisterWrite(unsigned name)
{
    namespace reg = model::sysreg;
    switch (name) {
    case reg::SctlrEl1:
    case reg::Ttbr0El1:
    case reg::Ttbr1El1:
    case reg::TcrEl1:
    case reg::MairEl1:
    case reg::VbarEl1:
        return Special::WriteControl;
    case reg::SpEl0:
        return Special::WriteUserSp;
    case reg::IccSgi1rEl1:
        return Special::SendInterrupt;
    default:
        return Special::None;
    }
}

void
describeTagBlock(Instruction &inst, const model::TagInstruction &block)
{
    inst.tag = block;
    MemoryOperand &operand = inst.memory.emplace();
    operand.kind = block.op == model::TagOp::Ldg ? AccessKind::TagLoad
                                                 : AccessKind::TagStore;
    operand.bytes = operand.block = LineBytes;
    operand.base = block.rn;
}

} // namespace

void
describePrivileged(Instruction &inst, Disassembler::Disassembly &disassembly)
{
    const std::uint32_t word = inst.word;
    const std::string_view name = disassembly.name;
    if (inst.special >= Special::ReadCounter)
        inst.special = Special::None;

    if (inst.memory) {
        inst.memory->unprivileged = model::isUnprivileged(word);
    } else if (const auto block = model::decodeTagBlockInstruction(word)) {
        describeTagBlock(inst, *block);
    } else if (word == model::HostCallWord) {
        inst.special = Special::HostCall;
    } else if (name == "SVC") {
        executeAtHead(inst, Special::SystemCall, true);
    } else if (name == "HVC" || name == "SMC") {
        executeAtHead(inst, Special::FirmwareCall, true);
    } else if (name.substr(0, 4) == "ERET") {
        executeAtHead(inst, Special::ExceptionReturn, true);
    } else if (word == model::WaitForInterruptWord) {
        executeAtHead(inst, Special::WaitForInterrupt, true);
    } else if (model::TlbInvalidation::isEncodedBy(word)) {
        executeAtHead(inst, Special::InvalidateTlb, false);
    } else if (inst.special != Special::None) {
        return;
    } else if (name == "MSR" && inst.serialises) {
        // The kernel follows a write with ISB where it needs a flush.
        executeAtHead(inst, ofRegisterWrite(model::field(word, 20, 5)), false);
    } else if (name.substr(0, 9) == "MSRpstate") {
        executeAtHead(inst, Special::None, false);
    }
}

} // namespace mtesim::quick
