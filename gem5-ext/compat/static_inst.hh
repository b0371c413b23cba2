#pragma once

#include "arch/arm/insts/static_inst.hh"
#include "arch/arm/regs/int.hh"

namespace gem5::mte
{

/**
 * The base of instructions that are written by hand. gem5's ISA parser fills
 * in StaticInst's protected members for its own instructions, and this class
 * does so for ours.
 *
 * Assumes that a core learns an instruction's operands only through the two
 * arrays and the counts that are set here.
 */
class HandWrittenInst : public ArmISA::ArmStaticInst
{
  public:
    /** Assumes that a mnemonic is a string literal, and so outlives `inst`. */
    static const char *mnemonicOf(const StaticInst &inst)
    {
        return inst.*(&HandWrittenInst::mnemonic);
    }

  protected:
    HandWrittenInst(const char *name, ArmISA::ExtMachInst word,
                    OpClass op_class)
        : ArmStaticInst(name, word, op_class)
    {
        setRegIdxArrays(
            reinterpret_cast<RegIdArrayPtr>(&HandWrittenInst::sources),
            reinterpret_cast<RegIdArrayPtr>(&HandWrittenInst::destinations));
        _size = sizeof(std::uint32_t);
    }

    void addSource(const RegId &reg)
    {
        panic_if(_numSrcRegs == MaxOperands, "%s: too many sources.",
                 mnemonic);
        setSrcRegIdx(_numSrcRegs++, reg);
    }

    void addDestination(const RegId &reg)
    {
        panic_if(_numDestRegs == MaxOperands, "%s: too many results.",
                 mnemonic);
        setDestRegIdx(_numDestRegs++, reg);
        if (!reg.is(InvalidRegClass))
            ++_numTypedDestRegs[reg.classValue()];
    }

    /**
     * Take the flags and operands of one of gem5's instructions, which this
     * one will execute in its place.
     *
     * Assumes that an execution context finds an operand by its index alone,
     * so that `stock` reads and writes the registers renamed for this wrapper.
     */
    void standInFor(const StaticInst &stock)
    {
        flags = stock.*(&HandWrittenInst::flags);
        for (int i = 0; i < stock.numSrcRegs(); ++i)
            addSource(stock.srcRegIdx(i));
        for (int i = 0; i < stock.numDestRegs(); ++i)
            addDestination(stock.destRegIdx(i));
        _numTypedDestRegs = stock.*(&HandWrittenInst::_numTypedDestRegs);
    }

    static constexpr unsigned MaxOperands = 40;

  private:
    RegId sources[MaxOperands];
    RegId destinations[MaxOperands];
};

/**
 * Whether a source register of one of gem5's memory micro-ops is an address.
 *
 * Assumes that a macro-op such as STP computes its address into Ureg0.
 */
inline bool
isAddressTemporary(const RegId &reg)
{
    return reg == ArmISA::int_reg::Ureg0;
}

/**
 * IRG needs a latency of its own, and an extension cannot add an operation
 * class, so IRG borrows one of RISC-V's.
 *
 * Assumes that none of gem5's Arm instructions has this class.
 */
constexpr OpClass IrgOp = enums::SimdConfig;

/** Stop if one of gem5's instructions would get IRG's latency. */
inline void
checkOpClass(const StaticInst &stock)
{
    fatal_if(stock.opClass() == IrgOp,
             "mtesim assumes that only IRG has the class SimdConfig.");
}

} // namespace gem5::mte
