#include "isa/debug_flags.hh"

namespace gem5::debug
{

SimpleFlag MteCheck("MteCheck", "Tag mismatches and tag stores");
SimpleFlag MteStoreCheck("MteStoreCheck", "Stores' tag reads and checks");
SimpleFlag MteCheckSlots("MteCheckSlots", "Waits for a check slot");
SimpleFlag MteForwarding("MteForwarding", "Loads denied forwarding");
SimpleFlag MtePorts("MtePorts", "Tag reads that wait for an L1 read port");
SimpleFlag MteTagOps("MteTagOps", "The pacing of tag instructions");
SimpleFlag MteTagStore("MteTagStore", "Fills, write-backs and tag traffic");
SimpleFlag MteLinux("MteLinux", "System calls and signals");

CompoundFlag Mte("Mte", "Everything about MTE",
                 {&MteCheck, &MteStoreCheck, &MteCheckSlots, &MteForwarding,
                  &MtePorts, &MteTagOps, &MteTagStore, &MteLinux});

} // namespace gem5::debug
