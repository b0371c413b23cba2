#pragma once

#include "isa/instruction.hh"

namespace gem5::mte
{

/**
 * Decode what a Linux program must see differently from bare gem5: region
 * markers, the registers that the kernel emulates, and everything that is
 * undefined at EL0 on our machines. Null leaves the word to gem5.
 *
 */
StaticInstPtr decodeSystemInstruction(const Encoding &encoding);

} // namespace gem5::mte
