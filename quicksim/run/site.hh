#pragma once

#include "quicksim/isa/instruction.hh"

namespace mtesim::quick
{

/** An instruction in a block. Those of one block are in an array. */
struct Site
{
    const Instruction *inst;
    Addr pc;
    /** How many the block has from here on. */
    unsigned left;
    /** Whether the engine must be called before it executes. */
    bool watched;
    /** Whether an earlier access in the block read the same value of its base.
     */
    bool sharesBase;
};

} // namespace mtesim::quick
