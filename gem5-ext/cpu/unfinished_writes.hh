#pragma once

#include <algorithm>
#include <vector>

#include "mem/packet.hh"

namespace gem5::mte
{

/**
 * Stores that have gone to the L1 and not been answered. O3 stops forwarding
 * from a store as it sends it, so a load that comes a cycle too late waits for
 * the store's whole miss. A real store buffer forwards until it has the line.
 */
class UnfinishedWrites
{
  public:
    /** A request is about to go to the L1. */
    void sending(PacketPtr pkt)
    {
        if (!pkt->isWrite())
            return;
        writes.erase(std::remove_if(writes.begin(), writes.end(),
                                    [pkt](const Write &write) {
                                        return write.start <
                                                   pkt->getAddr() +
                                                       pkt->getSize() &&
                                               pkt->getAddr() < write.end;
                                    }),
                     writes.end());
        if (pkt->cmd == MemCmd::WriteReq && !pkt->isMaskedWrite())
            writes.push_back(
                {pkt, pkt->getAddr(), pkt->getAddr() + pkt->getSize()});
    }

    /** The L1 has answered a request, or refused it. */
    void forget(PacketPtr pkt)
    {
        const auto found = std::find_if(
            writes.begin(), writes.end(),
            [pkt](const Write &write) { return write.pkt == pkt; });
        if (found != writes.end())
            writes.erase(found);
    }

    /** Give a plain load its data, if one write covers the whole load. */
    bool supply(PacketPtr load) const
    {
        if (load->cmd != MemCmd::ReadReq)
            return false;
        for (const Write &write : writes) {
            if (write.start <= load->getAddr() &&
                load->getAddr() + load->getSize() <= write.end) {
                load->setData(write.pkt->getConstPtr<std::uint8_t>() +
                              (load->getAddr() - write.start));
                return true;
            }
        }
        return false;
    }

  private:
    struct Write
    {
        PacketPtr pkt;
        Addr start, end;
    };

    /** No two overlap: a younger write displaces an older one. */
    std::vector<Write> writes;
};

} // namespace gem5::mte
