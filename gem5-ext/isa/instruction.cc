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
    : ArmStaticInst(mnemonic, encoding.machInst, op_class), core(encoding.core)
{
    setRegIdxArrays(
        reinterpret_cast<RegIdArrayPtr>(&Instruction::sources),
        reinterpret_cast<RegIdArrayPtr>(&Instruction::destinations));
    _size = sizeof(std::uint32_t);
}

void
Instruction::addSource(const RegId &reg)
{
    panic_if(_numSrcRegs == MaxOperands, "%s: too many sources.", mnemonic);
    setSrcRegIdx(_numSrcRegs++, reg);
}

void
Instruction::addDestination(const RegId &reg)
{
    panic_if(_numDestRegs == MaxOperands, "%s: too many results.", mnemonic);
    setDestRegIdx(_numDestRegs++, reg);
    if (!reg.is(InvalidRegClass))
        ++_numTypedDestRegs[reg.classValue()];
}

void
Instruction::serialise()
{
    flags[IsNonSpeculative] = flags[IsSerializeAfter] = true;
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
    text << "  " << mnemonic;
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
    flags[IsInteger] = true;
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
    flags[IsMacroop] = true;
}

} // namespace gem5::mte
