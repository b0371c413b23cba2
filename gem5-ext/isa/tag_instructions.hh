#pragma once

#include "isa/instruction.hh"
#include "model/arch/encoding.hh"

namespace gem5::mte
{

/**
 * IRG needs a latency of its own, and an extension cannot add an operation
 * class. It borrows one that only RISC-V uses.
 */
constexpr OpClass IrgOp = enums::SimdConfig;

StaticInstPtr makeTagInstruction(const model::TagInstruction &inst,
                                 const Encoding &encoding);

} // namespace gem5::mte
