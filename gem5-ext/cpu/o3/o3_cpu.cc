#include "cpu/o3/o3_cpu.hh"

namespace gem5::mte
{

void
O3CPU::regProbeListeners()
{
    o3::CPU::regProbeListeners();
    using Listener = ProbeListenerArg<O3CPU, o3::DynInstPtr>;
    const auto listen = [this](const char *point, auto handler) {
        listeners.push_back(std::make_unique<Listener>(this, point, handler));
    };
    listen("Dispatch", &O3CPU::dispatched);
    listen("Commit", &O3CPU::committed);
    listen("Squash", &O3CPU::discarded);
}

void
O3CPU::switchOut()
{
    core.switchOut();
    o3::CPU::switchOut();
}

} // namespace gem5::mte
