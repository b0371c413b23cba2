#include "cpu/o3/o3_cpu.hh"

#include "compat/probes.hh"

namespace gem5::mte
{

void
O3CPU::regProbeListeners()
{
    o3::CPU::regProbeListeners();
    using Inst = o3::DynInstPtr;
    const auto on = [this](const char *point, auto handler) {
        listeners.push_back(listen<Inst>(*this, point, handler));
    };
    on("Dispatch", [this](const Inst &inst) { core.dispatched(inst); });
    on("Commit", [this](const Inst &inst) { core.committed(inst); });
    on("Squash", [this](const Inst &) { core.guardHead(); });
}

void
O3CPU::switchOut()
{
    core.switchOut();
    o3::CPU::switchOut();
}

} // namespace gem5::mte
