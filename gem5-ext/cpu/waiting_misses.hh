#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "compat/cache_lines.hh"

namespace gem5::mte
{

/**
 * gem5's cache refuses everything, hits included, once its last miss entry is
 * taken. So the L1 is given one entry more than the machine has, and misses
 * wait here rather than take that one.
 */
class WaitingMisses
{
  public:
    using Send = std::function<bool(PacketPtr)>;

    /** With no cache, nothing ever waits. */
    WaitingMisses(BaseCache *l1, unsigned entries, Send send)
        : l1(l1), entries(entries), send(std::move(send)),
          nextTry([this] { release(); }, "waiting misses")
    {}

    /** @return Whether it has kept the packet, to send later. */
    bool keep(PacketPtr pkt)
    {
        if (!l1 || (waiting.empty() && !full()))
            return false;
        const auto same_line = [this, pkt](PacketPtr other) {
            return lineOf(other) == lineOf(pkt);
        };
        if (!needsEntry(pkt) &&
            std::none_of(waiting.begin(), waiting.end(), same_line))
            return false;
        waiting.push_back(pkt);
        tryNextCycle();
        return true;
    }

  private:
    /** gem5 shows how many entries are in use only to its subclasses. */
    struct CacheView : BaseCache
    {
        static constexpr auto Queue = &CacheView::mshrQueue;
    };

    struct QueueView : MSHRQueue
    {
        static constexpr auto InUse = &QueueView::allocated;
    };

    Addr lineOf(PacketPtr pkt) const
    {
        return pkt->getBlockAddr(l1->getBlockSize());
    }

    bool full() const
    {
        return (l1->*CacheView::Queue).*QueueView::InUse >= entries;
    }

    bool needsEntry(PacketPtr pkt) const
    {
        const Addr line = lineOf(pkt);
        const CacheBlk *held = CacheLines(*l1).find(line);
        const bool hits = held && (!pkt->needsWritable() ||
                                   held->isSet(CacheBlk::WritableBit));
        return pkt->req->isCacheMaintenance() ||
               !(hits || l1->inMissQueue(line, pkt->isSecure()));
    }

    /** A prefetch's entry is freed with no response, so this has to look. */
    void tryNextCycle()
    {
        if (!waiting.empty() && !nextTry.scheduled())
            l1->schedule(nextTry, l1->clockEdge(Cycles(1)));
    }

    void release()
    {
        while (!waiting.empty() && !(full() && needsEntry(waiting.front())) &&
               send(waiting.front()))
            waiting.pop_front();
        tryNextCycle();
    }

    BaseCache *const l1;
    const int entries;
    const Send send;
    EventFunctionWrapper nextTry;
    std::deque<PacketPtr> waiting;
};

} // namespace gem5::mte
