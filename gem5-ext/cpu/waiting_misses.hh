#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "compat/cache_lines.hh"

namespace gem5::mte
{

/**
 * gem5's cache blocks every request, hits included, once its last MSHR is
 * allocated. So the L1 is configured with one MSHR more than the machine has,
 * and a miss waits here rather than allocate the spare one.
 */
class WaitingMisses
{
  public:
    using Send = std::function<bool(PacketPtr)>;

    /** With no cache, nothing ever waits. */
    WaitingMisses(BaseCache *l1, unsigned mshrs, Send send)
        : l1(l1), mshrs(mshrs), send(std::move(send)),
          nextTry([this] { release(); }, "waiting misses")
    {}

    /** @return Whether the packet must wait, and will be sent later. */
    bool keep(PacketPtr pkt)
    {
        if (!l1 || (waiting.empty() && !full()))
            return false;
        const auto same_line = [this, pkt](PacketPtr other) {
            return lineOf(other) == lineOf(pkt);
        };
        if (!needsMshr(pkt) &&
            std::none_of(waiting.begin(), waiting.end(), same_line))
            return false;
        waiting.push_back(pkt);
        tryNextCycle();
        return true;
    }

  private:
    Addr lineOf(PacketPtr pkt) const
    {
        return pkt->getBlockAddr(l1->getBlockSize());
    }

    bool full() const { return mshrsInUse(*l1) >= mshrs; }

    bool needsMshr(PacketPtr pkt) const
    {
        const Addr line = lineOf(pkt);
        const CacheBlk *held = CacheLines(*l1).find(line);
        const bool hits = held && (!pkt->needsWritable() ||
                                   held->isSet(CacheBlk::WritableBit));
        return pkt->req->isCacheMaintenance() ||
               !(hits || l1->inMissQueue(line, pkt->isSecure()));
    }

    /** Poll, because a prefetch frees its MSHR without sending a response. */
    void tryNextCycle()
    {
        if (!waiting.empty() && !nextTry.scheduled())
            l1->schedule(nextTry, l1->clockEdge(Cycles(1)));
    }

    void release()
    {
        while (!waiting.empty() && !(full() && needsMshr(waiting.front())) &&
               send(waiting.front()))
            waiting.pop_front();
        tryNextCycle();
    }

    BaseCache *const l1;
    const int mshrs;
    const Send send;
    EventFunctionWrapper nextTry;
    std::deque<PacketPtr> waiting;
};

} // namespace gem5::mte
