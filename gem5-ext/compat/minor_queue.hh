#pragma once

#include <algorithm>

#include "cpu/minor/lsq.hh"

namespace gem5::mte
{

/**
 * Minor's LSQ and store buffer, driven one request at a time. Assumes that
 * nothing else steps them, since Minor's own Execute stage is not evaluated.
 */
class MinorQueue
{
  public:
    using Transfer = minor::LSQ::LSQRequest;

    explicit MinorQueue(minor::LSQ &lsq) : lsq(lsq) {}

    Port &port() const { return lsq.getDcachePort(); }

    /** Try again to send the request that is waiting, if there is one. */
    void retry() const
    {
        if (!lsq.requests.empty())
            (lsq.*View::Send)(lsq.requests.front());
    }

    /** Assumes that an access which makes no request needs an entry too. */
    void addEmptyRequest(const minor::MinorDynInstPtr &inst) const
    {
        lsq.pushFailedRequest(inst);
        inst->inLSQ = true;
    }

    /** The request that has been translated and sent, or null. */
    Transfer *sent() const
    {
        return lsq.transfers.empty() ? nullptr : lsq.transfers.front();
    }

    /** Assumes that `issuedToMemory` is false for an ordinary cacheable load.
     */
    static bool isPlainLoad(const Transfer &transfer)
    {
        return transfer.isLoad && !transfer.issuedToMemory;
    }

    /**
     * Take the sent load out of the queue, which would return answers in
     * order. Assumes that a response finds its request through the packet.
     */
    void detachSent() const { lsq.transfers.pop(); }

    /** Free a request, whether or not it has been detached. */
    void release(Transfer *transfer) const
    {
        if (sent() == transfer)
            lsq.popResponse(transfer);
        else
            delete transfer;
    }

    /** Assumes that loads are forwarded from a store in the store buffer. */
    void moveToStoreBuffer(Transfer &store) const
    {
        lsq.sendStoreToStoreBuffer(&store);
        lsq.popResponse(&store);
    }

    /** Assumes that a store leaves the buffer when the L1 has answered it. */
    bool isBuffered(InstSeqNum seq_num) const
    {
        const auto &slots = lsq.storeBuffer.slots;
        return std::any_of(slots.begin(), slots.end(), [&](const auto *store) {
            return store->inst->id.execSeqNum == seq_num;
        });
    }

    unsigned unsentStores() const
    {
        return lsq.storeBuffer.numUnissuedStores();
    }

    /** Assumes that a step sends the oldest store alone: see MinorStages. */
    void sendOneStore() const { lsq.storeBuffer.step(); }

  private:
    struct View : minor::LSQ
    {
        static constexpr auto Send = &View::tryToSendToTransfers;
    };

    minor::LSQ &lsq;
};

} // namespace gem5::mte
