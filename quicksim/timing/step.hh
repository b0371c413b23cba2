#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** One instruction that the program executed, as a core is told of it. */
struct Step
{
    const Instruction *inst;
    Addr pc;
    /** The instruction's physical address. */
    Addr code;
    /** For a branch, the address of the instruction that followed. */
    Addr next;
};

} // namespace mtesim::quick
