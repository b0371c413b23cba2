#pragma once

#include "quicksim/frontend/decode/disassembler.hh"

namespace mtesim::quick
{

/** Amend a description with what an instruction does under a kernel. */
void describePrivileged(Instruction &inst,
                        Disassembler::Disassembly &disassembly);

} // namespace mtesim::quick
