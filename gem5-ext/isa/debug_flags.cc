#include "isa/debug_flags.hh"

#include <array>
#include <cstdio>

#include "sim/cur_tick.hh"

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

namespace gem5::mte
{

void
DebugTrace::print(::mtesim::model::Topic topic, const char *format,
                  va_list args) const
{
    using namespace debug;
    static constexpr std::array Flags{
        &MteCheck, &MteStoreCheck, &MteCheckSlots, &MteForwarding,
        &MtePorts, &MteTagOps,     &MteTagStore,   &MteLinux};
    const SimpleFlag &flag = *Flags.at(static_cast<unsigned>(topic));
    if (!flag)
        return;
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, args);
    trace::getDebugLogger()->dprintf_flag(curTick(), name, flag.name(), "%s\n",
                                          text.data());
}

} // namespace gem5::mte
