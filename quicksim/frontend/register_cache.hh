#pragma once

#include <array>

#include "quicksim/frontend/site.hh"

namespace mtesim::quick
{

/** X0-X30 and SP, which `Read` takes long to get from the emulator. */
template <std::uint64_t (&Read)(unsigned)>
class RegisterCache
{
  public:
    void forget() { known = 0; }

    /** A watched site is about to run. */
    void reach(const Site &site)
    {
        known &= ~site.changedBefore;
        values[site.increment.reg] += site.increment.by;
    }

    /** The site's operands are no longer needed. */
    void leave(const Site &site) { known &= ~site.changedAfter; }

    [[gnu::always_inline]] std::uint64_t operator[](unsigned reg)
    {
        if (!(known >> reg & 1)) {
            values[reg] = Read(reg);
            known |= 1U << reg;
        }
        return values[reg];
    }

    /** The pointer that the instruction at `pc` is about to use. */
    [[gnu::always_inline]] Pointer pointerOf(const MemoryOperand &operand,
                                             Addr pc)
    {
        return operand.pointer(operandValue(operand.base, pc),
                               operandValue(operand.index, pc));
    }

  private:
    std::uint64_t operandValue(unsigned reg, Addr pc)
    {
        if (reg > Sp)
            return reg == MemoryOperand::Pc ? pc : 0;
        return (*this)[reg];
    }

    std::array<std::uint64_t, Sp + 1> values{};
    RegisterSet known = 0;
};

} // namespace mtesim::quick
