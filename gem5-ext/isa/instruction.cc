#include "isa/instruction.hh"

#include <sstream>
#include <utility>

#include "arch/arm/regs/int.hh"

namespace gem5::mte
{

RegId
xOrSp(unsigned field)
{
    return ArmISA::intRegClass[ArmISA::makeSP(field)];
}

RegId
xOrZero(unsigned field)
{
    return field == 31 ? RegId() : ArmISA::intRegClass[field];
}

Instruction::Instruction(const char *mnemonic, const Encoding &encoding,
                         OpClass op_class)
    : HandWrittenInst(mnemonic, encoding.machInst, op_class),
      core(encoding.core)
{}

void
Instruction::serialise()
{
    setFlag(IsNonSpeculative);
    setFlag(IsSerializeAfter);
}

void
Instruction::advancePC(PCStateBase &pc) const
{
    auto &arm_pc = pc.as<ArmISA::PCState>();
    if (isLastMicroop())
        arm_pc.uEnd();
    else if (isMicroop())
        arm_pc.uAdvance();
    else
        arm_pc.advance();
}

void
Instruction::advancePC(ThreadContext *tc) const
{
    auto pc = tc->pcState().as<ArmISA::PCState>();
    advancePC(pc);
    tc->pcState(pc);
}

std::string
Instruction::generateDisassembly(Addr, const loader::SymbolTable *) const
{
    std::ostringstream text;
    text << "  " << mnemonicOf(*this);
    const char *separator = "   ";
    const auto print = [&](const RegId &reg) {
        if (!reg.is(IntRegClass))
            return;
        text << std::exchange(separator, ", ");
        printIntReg(text, reg.index(), 64);
    };
    for (int i = 0; i < numDestRegs(); ++i)
        print(destRegIdx(i));
    for (int i = 0; i < numSrcRegs(); ++i)
        print(srcRegIdx(i));
    return text.str();
}

RegisterOp::RegisterOp(const char *mnemonic, const Encoding &encoding,
                       const Signature &signature, Semantics semantics)
    : Instruction(mnemonic, encoding, signature.opClass),
      semantics(std::move(semantics))
{
    setFlag(IsInteger);
    for (const RegId &reg : signature.sources)
        addSource(reg);
    for (const RegId &reg : signature.destinations)
        addDestination(reg);
}

Fault
RegisterOp::execute(ExecContext *xc, trace::InstRecord *trace) const
{
    Operands operands{*xc, core, {}, {}};
    for (int i = 0; i < numSrcRegs(); ++i)
        operands.in[i] = xc->getRegOperand(this, i);
    semantics(operands);
    for (int i = 0; i < numDestRegs(); ++i)
        xc->setRegOperand(this, i, operands.out[i]);
    if (trace && numDestRegs() > 0)
        trace->setData(operands.out[0]);
    return NoFault;
}

Trap::Trap(const Encoding &encoding, Exception::Kind kind)
    : Instruction(kind == Exception::Breakpoint ? "brk" : "undefined",
                  encoding, No_OpClass),
      kind(kind)
{}

Macroop::Macroop(const char *mnemonic, const Encoding &encoding,
                 std::vector<StaticInstPtr> microops)
    : Instruction(mnemonic, encoding, No_OpClass),
      microops(std::move(microops))
{
    setFlag(IsMacroop);
}

} // namespace gem5::mte
