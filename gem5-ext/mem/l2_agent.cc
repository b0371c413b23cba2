#include "mem/l2_agent.hh"

#include "model/uarch/memory_share.hh"
#include <utility>

#include "compat/cache_lines.hh"
#include "compat/probes.hh"
#include "compat/request_flags.hh"
#include "mem/tag_controller.hh"
#include "sim/system.hh"

namespace gem5::mte
{

namespace
{

struct Read : Packet::SenderState
{
    model::Done done;
};

} // namespace

L2Agent::L2Agent(const MteL2AgentParams &params)
    : ClockedObject(params), system(*params.system), mte(*params.mte),
      l1d(*params.l1d), cpuId(params.cpu_id),
      walkerId(system.getRequestorId(this, "walker")),
      prefetcherId(system.getRequestorId(this, "prefetcher")),
      hitCycles(mte.settings.count("l2.latency_cycles") -
                mte.settings.count("l1d.latency_cycles")),
      tlb(mte.settings, *this,
          model::MemoryShare::tablesOf(
              mte.settings, cpuId,
              model::Tlb::Tables::atTopOf(
                  params.tag_controller->dataBytes()))),
      prefetcher(mte.settings, mte.counters, *this, tlb,
                 params.tag_controller->dataOfTagOnlyFills())
{
    if (mte.settings.flag("tlb.timing"))
        mte.addressing(cpuId).tlb = &tlb;
}

Port &
L2Agent::getPort(const std::string &name, PortID index)
{
    return name == "port" ? port : ClockedObject::getPort(name, index);
}

void
L2Agent::init()
{
    for (const RequestorID id :
         {walkerId, prefetcherId, prefetcherOf(l1d, system)})
        mte.coreOfRequestor[id] = cpuId;
}

void
L2Agent::regProbeListeners()
{
    if (mte.settings.count("l2.prefetch_degree") == 0)
        return;
    using Access = CacheAccessProbeArg;
    listeners.push_back(listen<Access>(
        l1d, "Miss", [this](const Access &miss) { observe(*miss.pkt); }));
    listeners.push_back(listen<Access>(l1d, "Hit", [this](const Access &hit) {
        if (hit.cache.hasBeenPrefetched(hit.pkt->getAddr(),
                                        hit.pkt->isSecure()))
            observe(*hit.pkt);
    }));
}

void
L2Agent::observe(const Packet &pkt)
{
    const Request &req = *pkt.req;
    // Fetching ahead of whole-line writes would read what nothing needs.
    if (!req.hasPC() || !req.hasVaddr() || req.isCacheMaintenance() ||
        fillPurpose(req) == model::FillPurpose::ReplaceTags ||
        (pkt.isWrite() && pkt.getSize() == model::LineBytes))
        return;
    prefetcher.observe(req.getPC(), pointerOf(req));
}

void
L2Agent::read(Addr paddr, Reader reader, model::Done done)
{
    const Addr line = model::lineOf(paddr);
    // The read would snoop the L1, which would lose its right to write.
    if (l1d.inCache(line, false) || l1d.inMissQueue(line, false))
        return after(hitCycles, std::move(done));

    const auto req = std::make_shared<Request>(
        line, 1, 0, reader.prefetcher ? prefetcherId : walkerId);
    if (reader.prefetcher) {
        req->taskId(context_switch_task_id::Prefetcher);
        req->setPC(reader.pc);
    }
    auto *pkt = new Packet(req, MemCmd::ReadReq);
    auto *state = new Read;
    state->done = std::move(done);
    pkt->allocate();
    pkt->pushSenderState(state);
    ++unfinished;
    port.schedTimingReq(pkt, clockEdge(Cycles(1)));
}

bool
L2Agent::BusPort::recvTimingResp(PacketPtr pkt)
{
    const std::unique_ptr<Read> read(
        static_cast<Read *>(pkt->popSenderState()));
    delete pkt;
    owner.finish(read->done);
    return true;
}

void
L2Agent::warm(Addr paddr)
{
    if (mte.cachesBypassed)
        return mte.addressing(cpuId).logWalk(paddr);
    if (!system.isAtomicMode())
        return;
    std::uint8_t unused = 0;
    Packet pkt(std::make_shared<Request>(paddr, 1, 0, walkerId),
               MemCmd::ReadReq);
    pkt.dataStatic(&unused);
    port.sendAtomic(&pkt);
}

void
L2Agent::after(model::Cycle cycles, model::Done done)
{
    ++unfinished;
    const auto expire = [this, done = std::move(done)] { finish(done); };
    schedule(new EventFunctionWrapper(expire, "L2 agent", true),
             clockEdge(Cycles(cycles)));
}

std::optional<Addr>
L2Agent::peek(Addr vaddr)
{
    const auto page = mte.os().page(system.threads[cpuId], vaddr, false);
    if (!page || mte.isDevice(page->frame))
        return std::nullopt;
    return page->frame + vaddr % model::PageBytes;
}

void
L2Agent::finish(const model::Done &done)
{
    done();
    if (--unfinished == 0 && drainState() == DrainState::Draining)
        signalDrainDone();
}

DrainState
L2Agent::drain()
{
    prefetcher.cancel();
    return unfinished == 0 ? DrainState::Drained : DrainState::Draining;
}

} // namespace gem5::mte
