#pragma once

#include <memory>
#include <utility>

#include "cpu/simple/atomic.hh"
#include "isa/core.hh"
#include "mem/tag_controller.hh"
#include "params/MteAtomicCPU.hh"

namespace gem5::mte
{

/** The core that fast-forwards: all of MTE's rules, and none of its costs. */
class AtomicCPU : public AtomicSimpleCPU
{
  public:
    explicit AtomicCPU(const MteAtomicCPUParams &params);

    void regProbeListeners() override;

  protected:
    Tick sendPacket(RequestPort &port, const PacketPtr &pkt) override;

  private:
    using Retired = std::pair<SimpleThread *, const StaticInstPtr>;

    void retired(const Retired &retired);

    Core core;
    TagController &controller;
    std::unique_ptr<ProbeListener> listener;
};

} // namespace gem5::mte
