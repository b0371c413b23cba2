#pragma once

#include <memory>
#include <utility>

#include "core/cache_warmer.hh"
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

    /** Make an access that no instruction asked for. */
    void send(Packet &pkt)
    {
        sendPacket(pkt.req->isInstFetch() ? icachePort : dcachePort, &pkt);
    }

  protected:
    Tick sendPacket(RequestPort &port, const PacketPtr &pkt) override;

  private:
    using Retired = std::pair<SimpleThread *, const StaticInstPtr>;

    void retired(const Retired &retired);

    Core core;
    TagController &controller;
    CacheWarmer *const warmer;
    std::unique_ptr<ProbeListener> listener;
};

} // namespace gem5::mte
