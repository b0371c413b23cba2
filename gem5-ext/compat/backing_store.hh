#pragma once

#include <cstdint>

#include "base/logging.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/**
 * The host memory that holds the guest's, to be indexed by physical address.
 *
 * Assumes that memory is one backing store that starts at address 0, and that
 * gem5's memories keep their data nowhere else.
 */
inline std::uint8_t *
physicalBytes(System &system)
{
    const auto stores = system.getPhysMem().getBackingStore();
    fatal_if(stores.size() != 1 || stores[0].range.start() != 0,
             "mtesim assumes one range of memory, starting at address 0.");
    return stores[0].pmem;
}

} // namespace gem5::mte
