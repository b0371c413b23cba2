#pragma once

#include "base/debug.hh"
#include "base/trace.hh"

namespace gem5::debug
{

extern SimpleFlag MteCheck;
extern SimpleFlag MteStoreCheck;
extern SimpleFlag MteCheckSlots;
extern SimpleFlag MteForwarding;
extern SimpleFlag MtePorts;
extern SimpleFlag MteTagOps;
extern SimpleFlag MteTagStore;
extern SimpleFlag MteLinux;

} // namespace gem5::debug
