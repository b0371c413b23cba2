#include "quicksim/timing/core/load_queue.hh"

#include <utility>

namespace mtesim::quick
{

using model::Forwarding;
using model::ForwardingBlock;

LoadQueue::LoadQueue(DataPort &port, StoreQueue &stores, unsigned backlog,
                     Completion complete)
    : port(port), stores(stores), complete(std::move(complete)),
      latency(port.context.settings.count("l1d.latency_cycles")),
      vectorCycles(port.context.settings.count("core.vector_load_cycles")),
      entries(port.context.settings.count("core.load_queue") + backlog)
{}

[[gnu::noinline]] const Transfer *
LoadQueue::findProducer(Transfer &load)
{
    using Outlook = Transfer::Outlook;
    for (Serial end = load.nearStoresEnd; end > stores.first(); --end) {
        Transfer &store = stores[end - 1];
        const bool blocks =
            port.checks.blockBetween(load, store) != ForwardingBlock::None;
        if (blocks)
            load.outlook = Outlook::Uncertain;
        if (!Forwarding::overlaps(load.access, store.access) ||
            !(blocks || (store.access.writesData() &&
                         load.access.kind == AccessKind::Load)))
            continue;
        const bool forwards = port.checks.forwarding.enabled() &&
                              canForwardFrom(store) &&
                              Forwarding::supplies(store.access, load.access);
        // Once the store has drained, a checked load may need a slot.
        load.outlook = load.outlook == Outlook::Independent && forwards &&
                               port.isSteadyFor(load)
                           ? Outlook::Forwarded
                           : Outlook::Uncertain;
        store.lastReader = load.seqNum;
        return &store;
    }
    return nullptr;
}

void
LoadQueue::execute(Transfer &load)
{
    const Cycle now = port.now();
    Serial serial = load.nearStoresEnd;
    const auto search = [&](auto stops_at) {
        while (serial > stores.first()) {
            const Transfer &store = stores[--serial];
            if (store.translated <= now && !stores.isComplete(serial) &&
                stops_at(
                    {store, store.dataReady <= now, canForwardFrom(store)}))
                return;
        }
    };

    model::LoadHold hold;
    const model::LoadRoute route =
        port.checks.issueLoad(load, now, hold, search);
    if (route.held)
        held.push_back({&load, serial, hold});
    else if (route.supplier)
        forward(*route.supplier, load);
    else
        read(load);
}

void
LoadQueue::forward(const model::CheckedAccess &store, Transfer &load)
{
    port.checks.ports.use(port.now());
    if (port.checks.forwardedLoadReadsLine(load, &store) &&
        !port.access(load, 0, [&load] { load.awaited = 0; }))
        load.awaited = 1;
    finish(load);
}

void
LoadQueue::read(Transfer &load)
{
    port.checks.ports.use(port.now());
    if (load.inst->work == Work::Prefetch) {
        if (!port.own.l1d.congested())
            port.access(load, 0, [] {});
        return complete(load.seqNum, port.now() + 1);
    }

    const bool checked = load.checked();
    load.linesPending = load.pieces();
    for (unsigned piece = 0; piece < load.pieces(); ++piece) {
        const Addr paddr = load.access.pieces[piece].paddr;
        const auto arrived = [this, &load, paddr, checked] {
            if (checked)
                port.checks.slots.release(paddr);
            lineRead(load);
        };
        if (port.access(load, piece, arrived))
            lineRead(load);
        else if (checked)
            port.checks.slots.acquire(paddr);
    }
}

void
LoadQueue::lineRead(Transfer &load)
{
    if (--load.linesPending == 0)
        finish(load);
}

[[gnu::noinline]] void
LoadQueue::replayHeld()
{
    retrying.swap(held);
    for (Held &waiter : retrying) {
        const bool over =
            waiter.hold.forSlot
                ? port.checks.slots.available(waiter.hold.paddr)
                : waiter.hold.endedBy(stores[waiter.store].dataReady <=
                                          port.now(),
                                      stores.isComplete(waiter.store));
        if (!over) {
            held.push_back(waiter);
            continue;
        }
        port.checks.countHold(waiter.hold, port.now());
        waiter.load->replayed = true;
        execute(*waiter.load);
    }
    retrying.clear();
}

} // namespace mtesim::quick
