#pragma once

#include <memory>
#include <vector>

#include "isa/mte_system.hh"
#include "mem/cache/base.hh"
#include "mem/qport.hh"
#include "model/uarch/l2_prefetcher.hh"
#include "params/MteL2Agent.hh"
#include "sim/clocked_object.hh"

namespace gem5::mte
{

/**
 * Runs one core's TLB and L2 prefetcher, whichever CPU is switched in. They
 * read through a port beside the L1s, which keeps no lines and is not snooped.
 */
class L2Agent : public ClockedObject, private model::L2Port
{
  public:
    explicit L2Agent(const MteL2AgentParams &params);

    Port &getPort(const std::string &name, PortID index) override;
    void init() override;
    void regProbeListeners() override;
    DrainState drain() override;

  private:
    class BusPort : public QueuedRequestPort
    {
      public:
        explicit BusPort(L2Agent &owner)
            : QueuedRequestPort(owner.name() + ".port", requests, unused),
              owner(owner), requests(owner, *this), unused(owner, *this)
        {}

      protected:
        bool recvTimingResp(PacketPtr pkt) override;

      private:
        L2Agent &owner;
        ReqPacketQueue requests;
        SnoopRespPacketQueue unused;
    };

    void read(Addr paddr, Reader reader, model::Done done) override;
    void warm(Addr paddr) override;
    void after(model::Cycle cycles, model::Done done) override;
    std::optional<Addr> peek(Addr vaddr) override;

    /** Train the prefetcher on an L1 miss, or on a hit on a prefetched line.
     */
    void observe(const Packet &pkt);
    /** A read or a wait has ended. */
    void finish(const model::Done &done);

    System &system;
    MteSystem &mte;
    BaseCache &l1d;
    const int cpuId;
    const RequestorID walkerId, prefetcherId;
    /** What a hit in the L2 adds to the L1's latency. */
    const model::Cycle hitCycles;

    BusPort port{*this};
    model::Tlb tlb;
    model::L2Prefetcher prefetcher;
    std::vector<std::unique_ptr<ProbeListener>> listeners;
    unsigned unfinished = 0;
};

} // namespace gem5::mte
