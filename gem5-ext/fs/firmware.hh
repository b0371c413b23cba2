#pragma once

#include "cpu/thread_context.hh"

/** @file All the firmware that Linux needs: an entry at EL1, and PSCI 0.2. */

namespace gem5::mte
{

/** Start a core that has not yet run, with its MMU off. */
void powerOn(ThreadContext &tc, Addr entry, RegVal argument);

/** Answer an HVC. @return False if the guest asks to power off, or reset. */
bool callFirmware(ThreadContext &tc);

} // namespace gem5::mte
