#pragma once

#include "mem/qport.hh"
#include "params/MteSnoopDelay.hh"
#include "sim/sim_object.hh"

namespace gem5::mte
{

/**
 * Sits below a core's L2, and delays the lines that the core supplies to
 * others. All else passes in no time, which gem5's coherence depends on.
 */
class SnoopDelay : public SimObject
{
  public:
    explicit SnoopDelay(const MteSnoopDelayParams &params)
        : SimObject(params), delay(params.delay)
    {}

    Port &getPort(const std::string &name, PortID index) override
    {
        if (name == "cpu_side")
            return cpuSide;
        if (name == "mem_side")
            return memSide;
        return SimObject::getPort(name, index);
    }

  private:
    class CpuSide : public ResponsePort
    {
      public:
        explicit CpuSide(SnoopDelay &owner)
            : ResponsePort(owner.name() + ".cpu_side"), owner(owner)
        {}

      protected:
        bool recvTimingSnoopResp(PacketPtr pkt) override
        {
            owner.memSide.schedTimingSnoopResp(pkt, curTick() + owner.delay);
            return true;
        }
        bool recvTimingReq(PacketPtr pkt) override
        {
            return owner.memSide.sendTimingReq(pkt);
        }
        bool tryTiming(PacketPtr pkt) override
        {
            return owner.memSide.tryTiming(pkt);
        }
        void recvRespRetry() override { owner.memSide.sendRetryResp(); }
        Tick recvAtomic(PacketPtr pkt) override
        {
            return owner.memSide.sendAtomic(pkt);
        }
        void recvFunctional(PacketPtr pkt) override
        {
            if (!owner.memSide.answers(pkt))
                owner.memSide.sendFunctional(pkt);
        }
        AddrRangeList getAddrRanges() const override
        {
            return owner.memSide.getAddrRanges();
        }

      private:
        SnoopDelay &owner;
    };

    class MemSide : public QueuedRequestPort
    {
      public:
        explicit MemSide(SnoopDelay &owner)
            : QueuedRequestPort(owner.name() + ".mem_side", unused, supplied),
              owner(owner), unused(owner, *this), supplied(owner, *this, true)
        {}

        bool isSnooping() const override { return true; }

        /** Serve a functional access from a line that is on its way. */
        bool answers(PacketPtr pkt)
        {
            if (!trySatisfyFunctional(pkt))
                return false;
            pkt->makeResponse();
            return true;
        }

      protected:
        bool recvTimingResp(PacketPtr pkt) override
        {
            return owner.cpuSide.sendTimingResp(pkt);
        }
        void recvReqRetry() override { owner.cpuSide.sendRetryReq(); }
        void recvTimingSnoopReq(PacketPtr pkt) override
        {
            owner.cpuSide.sendTimingSnoopReq(pkt);
        }
        Tick recvAtomicSnoop(PacketPtr pkt) override
        {
            return owner.cpuSide.sendAtomicSnoop(pkt);
        }
        void recvFunctionalSnoop(PacketPtr pkt) override
        {
            if (!answers(pkt))
                owner.cpuSide.sendFunctionalSnoop(pkt);
        }
        void recvRangeChange() override { owner.cpuSide.sendRangeChange(); }

      private:
        SnoopDelay &owner;
        ReqPacketQueue unused;
        SnoopRespPacketQueue supplied;
    };

    const Tick delay;
    CpuSide cpuSide{*this};
    MemSide memSide{*this};
};

} // namespace gem5::mte
