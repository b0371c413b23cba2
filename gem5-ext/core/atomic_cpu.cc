#include "core/atomic_cpu.hh"

namespace gem5::mte
{

AtomicCPU::AtomicCPU(const MteAtomicCPUParams &params)
    : AtomicSimpleCPU(params), core(*params.mte, params),
      controller(*params.tag_controller), warmer(params.warmer)
{
    if (warmer)
        warmer->attach(*this);
}

void
AtomicCPU::regProbeListeners()
{
    AtomicSimpleCPU::regProbeListeners();
    listener = std::make_unique<ProbeListenerArg<AtomicCPU, Retired>>(
        this, "Commit", &AtomicCPU::retired);
    panic_if(!ppCommit->hasListeners(), "The Commit probe is not connected.");
}

void
AtomicCPU::retired(const Retired &retired)
{
    const StaticInstPtr &inst = retired.second;
    if (!inst->isMicroop() || inst->isLastMicroop())
        core.mte.countInstruction();
}

Tick
AtomicCPU::sendPacket(RequestPort &port, const PacketPtr &pkt)
{
    if (warmer && warmer->recording && warmer->record(cpuId(), *pkt))
        return 0;
    const Tick latency = AtomicSimpleCPU::sendPacket(port, pkt);
    if (&port == &dcachePort && controller.usedAbsentData(*pkt))
        controller.fetchAbsentData(pkt->getAddr(), [] {});
    return latency;
}

} // namespace gem5::mte
