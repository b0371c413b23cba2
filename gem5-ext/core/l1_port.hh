#pragma once

#include <vector>

#include "core/unfinished_writes.hh"
#include "core/waiting_misses.hh"
#include "isa/mte_system.hh"
#include "mem/port.hh"
#include "mem/tag_controller.hh"
#include "model/check_slots.hh"
#include "sim/clocked_object.hh"

namespace gem5::mte
{

/**
 * Sits between the load/store queue and the L1, where it adds no time. It
 * lets the core send reads of its own, which the queue would not recognise,
 * and it sees each read come back, which frees a check slot.
 */
class L1Port : public RequestPort
{
  public:
    /** What it needs of a CPU's parameters, whichever kind of CPU that is. */
    struct Setup
    {
        template <typename Params>
        explicit Setup(const Params &params)
            : mte(*params.mte), controller(*params.tag_controller),
              l1d(params.l1d)
        {}

        MteSystem &mte;
        TagController &controller;
        BaseCache *l1d;
    };

    L1Port(const Setup &setup, ClockedObject &cpu, Port &queue_port,
           model::CheckSlots &slots);

    /** Read a line for a store's check. False if the L1 is blocked. */
    bool sendTagRead(const RequestPtr &req, model::Done done);

    /** Whether what the queue sends from now on is a checked load. */
    void sendingCheckedLoad(bool checked)
    {
        takeSlot = checked && slots.limited();
    }

    bool isSnooping() const override { return true; }

  protected:
    bool recvTimingResp(PacketPtr pkt) override;
    void recvReqRetry() override;

    void recvTimingSnoopReq(PacketPtr pkt) override
    {
        queueSide.sendTimingSnoopReq(pkt);
    }

    void recvFunctionalSnoop(PacketPtr pkt) override
    {
        queueSide.sendFunctionalSnoop(pkt);
    }

  private:
    class QueueSide : public ResponsePort
    {
      public:
        explicit QueueSide(L1Port &l1)
            : ResponsePort(l1.name() + ".queue_side"), l1(l1)
        {}

      protected:
        bool recvTimingReq(PacketPtr pkt) override { return l1.forward(pkt); }
        Tick recvAtomic(PacketPtr pkt) override { return l1.sendAtomic(pkt); }
        void recvFunctional(PacketPtr pkt) override { l1.sendFunctional(pkt); }
        void recvRespRetry() override { panic("The LSQ refused a response."); }

        AddrRangeList getAddrRanges() const override
        {
            return l1.getAddrRanges();
        }

      private:
        L1Port &l1;
    };

    struct TagRead : Packet::SenderState
    {
        model::Done done;
    };

    bool forward(PacketPtr pkt);
    /** @return False if the L1 is blocked, until it says otherwise. */
    bool send(PacketPtr pkt);
    void holdSlot(PacketPtr pkt);

    QueueSide queueSide{*this};
    ClockedObject &cpu;
    model::CheckSlots &slots;
    TagController &controller;
    const bool forwardsFromMisses;
    UnfinishedWrites unfinished;
    WaitingMisses misses;

    std::vector<PacketPtr> slotHolders;
    unsigned tagReads = 0;
    bool takeSlot = false;
    bool blocked = false, queueAwaitsRetry = false;
};

} // namespace gem5::mte
