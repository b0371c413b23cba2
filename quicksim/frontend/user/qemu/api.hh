#pragma once

#include "quicksim/frontend/plugin_api.hh"

namespace mtesim::quick::qemu
{

constexpr int ApiVersion = 5;

/** Look up the registers' handles, when the first thread starts. */
void findRegisters();
/** Learn where QEMU keeps the guest's memory, from one address in both. */
void noteHostAddress(std::uint64_t vaddr, const void *host);

} // namespace mtesim::quick::qemu
