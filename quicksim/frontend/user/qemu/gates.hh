#pragma once

#include "quicksim/frontend/user/qemu/api.hh"
#include "quicksim/frontend/user/skimming_executor.hh"

namespace mtesim::quick::qemu
{

/**
 * @file
 * The instrumentation of a sampled run. One translation of a block serves both
 * for following and for skimming, because translating a program again takes
 * far longer than a window does. So each callback tests the thread's Gate.
 */

/** @return The executor that the gates call, which is never destroyed. */
Executor &makeGates(const Job &job);
/** Have a new thread call the engine at its first block. */
void openGate(unsigned vcpu);
void instrumentWithGates(Block *block, Site *sites);

} // namespace mtesim::quick::qemu
