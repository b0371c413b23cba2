#include "cpu/l1_port.hh"

#include <algorithm>
#include <memory>
#include <utility>

#include "model/uarch/tlb.hh"

namespace gem5::mte
{

L1Port::L1Port(const Setup &setup, ClockedObject &cpu, Port &queue_port,
               model::CheckSlots &slots)
    : RequestPort(cpu.name() + ".dcache_port"), cpu(cpu), slots(slots),
      mte(setup.mte), controller(setup.controller),
      addressing(setup.mte.addressing(setup.cpuId)), l1d(setup.l1d),
      forwardsFromMisses(setup.mte.refinements.forwardingFromMisses &&
                         setup.mte.settings.flag("forwarding.enabled")),
      misses(setup.mte.refinements.hitsUnderFullMshrs ? setup.l1d : nullptr,
             setup.mte.settings.count("l1d.mshrs"),
             [this](PacketPtr pkt) { return !blocked && send(pkt); })
{
    queue_port.bind(queueSide);
}

bool
L1Port::send(PacketPtr pkt)
{
    controller.noteCoreRequest(*pkt);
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
L1Port::translates(Addr vaddr) const
{
    return !addressing.tlb || addressing.tlb->hit(model::Tlb::Data, vaddr);
}

void
L1Port::awaitTranslation(Addr vaddr, model::Done done)
{
    const Addr page = vaddr / model::PageBytes;
    if (pages.join(page, std::move(done)))
        addressing.tlb->miss(model::Tlb::Data, vaddr,
                             [this, page] { pages.serve(page); });
}

bool
L1Port::trySend(PacketPtr pkt)
{
    if (pkt->isRead() && !translates(pkt->req->getVaddr())) {
        awaitTranslation(pkt->req->getVaddr(),
                         [this, pkt] { sendOrQueue(pkt); });
        return true;
    }
    return misses.keep(pkt) || send(pkt);
}

void
L1Port::sendOrQueue(PacketPtr pkt)
{
    if (!misses.keep(pkt) && (blocked || !send(pkt)))
        backlog.push_back(pkt);
}

bool
L1Port::recvFromQueue(PacketPtr pkt)
{
    const bool device = mte.isDevice(pkt->getAddr());
    if (device)
        mte.os().accessDevice(*pkt);
    if (device || unfinished.supply(pkt)) {
        pkt->makeResponse();
        respondAt(pkt, cpu.clockEdge(Cycles(1)));
        return true;
    }
    // A hit turns the packet into its response, so note the write first.
    if (forwardsFromMisses)
        unfinished.sending(pkt);
    if (!trySend(pkt)) {
        unfinished.forget(pkt);
        queueAwaitsRetry = true;
        return false;
    }
    _readsPassed += pkt->isRead() ? 1 : 0;
    if (takeSlot)
        holdSlot(pkt);
    return true;
}

PacketPtr
L1Port::makeRead(const RequestPtr &req, model::Done done)
{
    auto *pkt = new Packet(req, MemCmd::ReadReq);
    auto *state = new OwnRead;
    state->done = std::move(done);
    pkt->allocate();
    pkt->senderState = state;
    return pkt;
}

bool
L1Port::sendTagRead(const RequestPtr &req, model::Done done)
{
    if (blocked)
        return false;
    PacketPtr pkt = makeRead(req, std::move(done));
    if (!trySend(pkt)) {
        delete pkt->senderState;
        delete pkt;
        return false;
    }
    ++ownReads;
    if (slots.limited())
        holdSlot(pkt);
    return true;
}

void
L1Port::fetchLine(const RequestPtr &req, model::Done done)
{
    const Addr line = model::lineOf(req->getPaddr());
    if (!lines.join(line, std::move(done)))
        return;
    PacketPtr pkt = makeRead(req, [this, line] { lines.serve(line); });
    ++ownReads;
    if (translates(req->getVaddr()))
        sendOrQueue(pkt);
    else
        awaitTranslation(req->getVaddr(), [this, pkt] { sendOrQueue(pkt); });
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
            ownReads ? dynamic_cast<OwnRead *>(pkt->senderState) : nullptr) {
        --ownReads;
        read->done();
        delete read;
        delete pkt;
        return true;
    }
    if (controller.usedAbsentData(*pkt)) {
        controller.fetchAbsentData(pkt->getAddr(),
                                   [this, pkt] { respond(pkt); });
        return true;
    }
    respond(pkt);
    return true;
}

void
L1Port::respond(PacketPtr pkt)
{
    const Tick due = releases ? releases->answerAt(*pkt) : curTick();
    if (due > curTick())
        respondAt(pkt, due);
    else
        queueSide.sendTimingResp(pkt);
}

void
L1Port::respondAt(PacketPtr pkt, Tick when)
{
    const auto answer = [this, pkt] { queueSide.sendTimingResp(pkt); };
    cpu.schedule(new EventFunctionWrapper(answer, "L1 port", true), when);
}

void
L1Port::recvReqRetry()
{
    blocked = false;
    while (!backlog.empty() && send(backlog.front()))
        backlog.pop_front();
    if (!blocked && std::exchange(queueAwaitsRetry, false))
        queueSide.sendRetryReq();
}

} // namespace gem5::mte
