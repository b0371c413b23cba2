#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** One instruction that the program executed, as a core is told of it. */
struct Step
{
    const Instruction *inst;
    Addr pc;
    /** Where in physical memory it lies. */
    Addr code;
    /** For a branch, the address of the instruction that followed. */
    Addr next;
};

} // namespace mtesim::quick
