#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** A bit for each of X0-X30 and SP. */
using RegisterSet = std::uint32_t;

/** An instruction in a translated block. A block's sites are an array. */
struct Site
{
    const Instruction *inst;
    Addr pc;
    /** The number of instructions from this one to the end of the block. */
    unsigned left;
    /** Whether the engine must be called before the instruction runs. */
    bool watched;
    /** Registers written since the last watched site, and by this site. */
    RegisterSet changedBefore, changedAfter;
};

} // namespace mtesim::quick
