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
 * The port between a core's LSQ and its L1 data cache. Its jobs are these:
 *
 * - It sends the core's own reads (tag reads and forwarded loads' lines), and
 *   keeps their responses from the LSQ, which would not recognise them.
 * - It holds a check slot from a checked read's request until its response.
 * - It makes a read wait for a TLB miss, and for data that a tag-only fill
 *   left out.
 * - It answers accesses to devices, which so need no path through the caches.
 * - It applies the refinements UnfinishedWrites, WaitingMisses and
 * ReleaseDelay.
 */
class L1Port : public RequestPort
{
  public:
    /** The parameters that MteO3CPU and MteMinorCPU have in common. */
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

    /** Bring a line into the L1, without a check slot. This cannot fail. */
    void fetchLine(const RequestPtr &req, model::Done done);

    /** Whether an address hits in the first-level data TLB. */
    bool translates(Addr vaddr) const;

    /** Handle a TLB miss. Misses on the same page finish in order. */
    void awaitTranslation(Addr vaddr, model::Done done);

    /** How many reads from the LSQ have been passed on towards the L1. */
    std::uint64_t readsPassed() const { return _readsPassed; }

    /** Add this many cycles between a store-release and older stores. */
    void delayReleases(model::Cycle cycles) { releases.emplace(cpu, cycles); }

    /** Whether the LSQ's next requests are checked loads, which take a slot.
     */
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
        bool recvTimingReq(PacketPtr pkt) override
        {
            return l1.recvFromQueue(pkt);
        }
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

    bool recvFromQueue(PacketPtr pkt);
    /** @return False if the L1 is blocked, in which case it sends a retry. */
    bool send(PacketPtr pkt);
    /** Send a request, or keep it for a TLB miss or an MSHR. False if blocked.
     */
    bool trySend(PacketPtr pkt);
    /** Send a translated request, or put it in the backlog if the L1 blocks.
     */
    void sendOrQueue(PacketPtr pkt);
    PacketPtr makeRead(const RequestPtr &req, model::Done done);
    void respond(PacketPtr pkt);
    void respondAt(PacketPtr pkt, Tick when);
    void holdSlot(PacketPtr pkt);

    QueueSide queueSide{*this};
    ClockedObject &cpu;
    model::CheckSlots &slots;
    const MteSystem &mte;
    TagController &controller;
    const MteSystem::Addressing &addressing;
    const BaseCache *const l1d;
    const bool forwardsFromMisses;
    UnfinishedWrites unfinished;
    WaitingMisses misses;
    /** Requests that await a TLB miss, and callers of fetchLine(). */
    WaitingLists pages, lines;
    /** Reads that found the L1 blocked, and go first on a retry. */
    std::deque<PacketPtr> backlog;
    std::optional<ReleaseDelay> releases;

    std::vector<PacketPtr> slotHolders;
    unsigned ownReads = 0;
    std::uint64_t _readsPassed = 0;
    bool takeSlot = false;
    bool blocked = false, queueAwaitsRetry = false;
};

} // namespace gem5::mte
