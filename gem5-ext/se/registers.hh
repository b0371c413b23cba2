#pragma once

#include "cpu/thread_context.hh"
#include "model/linux/registers.hh"

namespace gem5::mte
{

using Registers = ::mtesim::model::Registers;

Registers readRegisters(ThreadContext &tc);
/** As on a return from an exception, the exclusive monitor is cleared too. */
void writeRegisters(ThreadContext &tc, const Registers &regs);

/** Continue at the start of the instruction at `pc`. */
void jump(ThreadContext &tc, Addr pc);

} // namespace gem5::mte
