#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cpu/release_delay.hh"
#include "cpu/unfinished_writes.hh"
#include "cpu/waiting_lists.hh"
#include "cpu/waiting_misses.hh"
#include "isa/mte_system.hh"
#include "mem/port.hh"
#include "mem/tag_controller.hh"
#include "model/checks/check_slots.hh"
#include "sim/clocked_object.hh"

namespace gem5::mte
{

/**
 * Sits between the load/store queue and the L1. It lets the core send reads of
 * its own, which the queue would not recognise, and it sees each read come
 * back, which frees a check slot. A read waits here for its translation.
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
              l1d(params.l1d), cpuId(params.cpu_id)
        {}

        MteSystem &mte;
        TagController &controller;
        BaseCache *l1d;
        int cpuId;
    };

    L1Port(const Setup &setup, ClockedObject &cpu, Port &queue_port,
           model::CheckSlots &slots);

    /** Read a line for a store's check. False if the L1 is blocked. */
    bool sendTagRead(const RequestPtr &req, model::Done done);

    /** Whether a line is in the L1. */
    bool holds(Addr paddr) const
    {
        return !l1d || l1d->inCache(model::lineOf(paddr), false);
    }

    /** Bring a line into the L1, with no check slot. It is never refused. */
    void fetchLine(const RequestPtr &req, model::Done done);

    /** Whether the TLB has this address at hand. */
    bool translates(Addr vaddr) const;

    /** Wait for one that it has not. Waits for one page end in order. */
    void awaitTranslation(Addr vaddr, model::Done done);

    /** How many reads from the queue have been passed on towards the L1. */
    std::uint64_t readsPassed() const { return _readsPassed; }

    /** Have a release take so long after the writes before it. */
    void delayReleases(model::Cycle cycles) { releases.emplace(cpu, cycles); }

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

    struct OwnRead : Packet::SenderState
    {
        model::Done done;
    };

    bool forward(PacketPtr pkt);
    /** @return False if the L1 is blocked, until it says otherwise. */
    bool send(PacketPtr pkt);
    /** Send it, or keep it until it can go. False if the L1 refused it. */
    bool offer(PacketPtr pkt);
    /** The same for one that has been translated, and cannot be refused. */
    void insist(PacketPtr pkt);
    PacketPtr makeRead(const RequestPtr &req, model::Done done);
    void respond(PacketPtr pkt);
    void respondAt(PacketPtr pkt, Tick when);
    void holdSlot(PacketPtr pkt);

    QueueSide queueSide{*this};
    ClockedObject &cpu;
    model::CheckSlots &slots;
    TagController &controller;
    const MteSystem::Addressing &addressing;
    const BaseCache *const l1d;
    const bool forwardsFromMisses;
    UnfinishedWrites unfinished;
    WaitingMisses misses;
    WaitingLists pages, lines;
    /** Reads that found the L1 blocked, and go first when it is not. */
    std::deque<PacketPtr> backlog;
    std::optional<ReleaseDelay> releases;

    std::vector<PacketPtr> slotHolders;
    unsigned ownReads = 0;
    std::uint64_t _readsPassed = 0;
    bool takeSlot = false;
    bool blocked = false, queueAwaitsRetry = false;
};

} // namespace gem5::mte
