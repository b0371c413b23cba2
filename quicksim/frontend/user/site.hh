#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** A bit for each of X0-X30 and SP. */
using RegisterSet = std::uint32_t;

/** An instruction in a block. Those of one block are in an array. */
struct Site
{
    const Instruction *inst;
    Addr pc;
    /** How many the block has from here on. */
    unsigned left;
    /** Whether the engine must be called before it executes. */
    bool watched;
    /** The registers changed since the watched site before, or by this. */
    RegisterSet changedBefore, changedAfter;
};

} // namespace mtesim::quick
