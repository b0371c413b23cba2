#pragma once

#include "isa/instruction.hh"
#include "model/arch/encoding.hh"

namespace gem5::mte
{

/** The instruction, or pair of micro-ops, for one of MTE's instructions. */
StaticInstPtr makeTagInstruction(const model::TagInstruction &inst,
                                 const Encoding &encoding);

/** LDGM, STGM or STZGM, as decodeTagBlockInstruction() gives them. */
StaticInstPtr makeTagBlockInstruction(const model::TagInstruction &inst,
                                      const Encoding &encoding);

} // namespace gem5::mte
