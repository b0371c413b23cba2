#pragma once

#include "isa/instruction.hh"

namespace gem5::mte
{

class BootedLinux;

/**
 * The system instructions of a booted guest that involve MTE, our MMU or the
 * host. @return Null if gem5's own instruction will do.
 */
StaticInstPtr decodeUnderKernel(const Encoding &encoding, BootedLinux &kernel);

} // namespace gem5::mte
