#pragma once

#include "mem/port.hh"
#include "params/MteSnoopDelay.hh"
#include "sim/sim_object.hh"

namespace gem5::mte
{

/**
 * Sits below a core's L2, and delays the lines that the core supplies to
 * others. It adds to the delay that the crossbar pays, and holds nothing back:
 * a response that waited here could be overtaken by its line's eviction.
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
            pkt->headerDelay += owner.delay;
            if (owner.memSide.sendTimingSnoopResp(pkt))
                return true;
            pkt->headerDelay -= owner.delay;
            return false;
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
            owner.memSide.sendFunctional(pkt);
        }
        AddrRangeList getAddrRanges() const override
        {
            return owner.memSide.getAddrRanges();
        }

      private:
        SnoopDelay &owner;
    };

    class MemSide : public RequestPort
    {
      public:
        explicit MemSide(SnoopDelay &owner)
            : RequestPort(owner.name() + ".mem_side"), owner(owner)
        {}

        bool isSnooping() const override { return true; }

      protected:
        bool recvTimingResp(PacketPtr pkt) override
        {
            return owner.cpuSide.sendTimingResp(pkt);
        }
        void recvReqRetry() override { owner.cpuSide.sendRetryReq(); }
        void recvRetrySnoopResp() override
        {
            owner.cpuSide.sendRetrySnoopResp();
        }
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
            owner.cpuSide.sendFunctionalSnoop(pkt);
        }
        void recvRangeChange() override { owner.cpuSide.sendRangeChange(); }

      private:
        SnoopDelay &owner;
    };

    const Tick delay;
    CpuSide cpuSide{*this};
    MemSide memSide{*this};
};

} // namespace gem5::mte
