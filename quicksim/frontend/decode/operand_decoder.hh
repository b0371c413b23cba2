#pragma once

#include <optional>

#include "quicksim/timing/memory_operand.hh"

namespace mtesim::quick
{

/** The memory operand of a valid Armv8.5 instruction, if it has one. */
std::optional<MemoryOperand> memoryOperandOf(std::uint32_t word);

} // namespace mtesim::quick
