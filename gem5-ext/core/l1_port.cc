#include "core/l1_port.hh"

#include <algorithm>
#include <memory>
#include <utility>

namespace gem5::mte
{

L1Port::L1Port(const Setup &setup, ClockedObject &cpu, Port &queue_port,
               model::CheckSlots &slots)
    : RequestPort(cpu.name() + ".dcache_port"), cpu(cpu), slots(slots),
      controller(setup.controller),
      forwardsFromMisses(setup.mte.settings.flag("core.refinements")),
      misses(setup.mte.settings.flag("core.refinements") ? setup.l1d : nullptr,
             setup.mte.settings.count("l1d.mshrs"),
             [this](PacketPtr pkt) { return !blocked && send(pkt); })
{
    queue_port.bind(queueSide);
}

bool
L1Port::send(PacketPtr pkt)
{
    if (sendTimingReq(pkt))
        return true;
    blocked = true;
    return false;
}

void
L1Port::holdSlot(PacketPtr pkt)
{
    slots.acquire(pkt->getAddr());
    slotHolders.push_back(pkt);
}

bool
L1Port::forward(PacketPtr pkt)
{
    if (unfinished.supply(pkt)) {
        pkt->makeResponse();
        const auto respond = [this, pkt] { queueSide.sendTimingResp(pkt); };
        cpu.schedule(new EventFunctionWrapper(respond, "forwarded load", true),
                     cpu.clockEdge(Cycles(1)));
        return true;
    }
    // A hit turns the packet into its response, so it is noted beforehand.
    if (forwardsFromMisses)
        unfinished.sending(pkt);
    if (!misses.keep(pkt) && !send(pkt)) {
        unfinished.forget(pkt);
        queueAwaitsRetry = true;
        return false;
    }
    if (takeSlot)
        holdSlot(pkt);
    return true;
}

bool
L1Port::sendTagRead(const RequestPtr &req, model::Done done)
{
    if (blocked)
        return false;
    auto *pkt = new Packet(req, MemCmd::ReadReq);
    auto *state = new TagRead;
    state->done = std::move(done);
    pkt->allocate();
    pkt->senderState = state;
    if (!misses.keep(pkt) && !send(pkt)) {
        delete state;
        delete pkt;
        return false;
    }
    ++tagReads;
    if (slots.limited())
        holdSlot(pkt);
    return true;
}

bool
L1Port::recvTimingResp(PacketPtr pkt)
{
    unfinished.forget(pkt);
    const auto holder = std::find(slotHolders.begin(), slotHolders.end(), pkt);
    if (holder != slotHolders.end()) {
        slotHolders.erase(holder);
        slots.release(pkt->getAddr());
    }

    if (auto *read =
            tagReads ? dynamic_cast<TagRead *>(pkt->senderState) : nullptr) {
        --tagReads;
        read->done();
        delete read;
        delete pkt;
        return true;
    }
    if (controller.usedAbsentData(*pkt)) {
        controller.fetchAbsentData(
            pkt->getAddr(), [this, pkt] { queueSide.sendTimingResp(pkt); });
        return true;
    }
    return queueSide.sendTimingResp(pkt);
}

void
L1Port::recvReqRetry()
{
    blocked = false;
    if (std::exchange(queueAwaitsRetry, false))
        queueSide.sendRetryReq();
}

} // namespace gem5::mte
