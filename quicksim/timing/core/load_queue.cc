#include "quicksim/timing/core/load_queue.hh"

#include <utility>

namespace mtesim::quick
{

using model::Forwarding;
using model::ForwardingBlock;

LoadQueue::LoadQueue(DataPort &port, StoreQueue &stores, unsigned backlog,
                     std::size_t span, Completion complete)
    : port(port), stores(stores), complete(std::move(complete)),
      latency(port.context.settings.count("l1d.latency_cycles")),
      vectorCycles(port.context.settings.count("core.vector_load_cycles")),
      inOrder(port.context.settings.flag("core.in_order")),
      entries(port.context.settings.count("core.load_queue") + backlog),
      forwards(span)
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
        load.producer = &store;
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
                stops_at({store, store.dataReady, canForwardFrom(store)}))
                return;
        }
    };

    model::LoadHold hold;
    const model::LoadRoute route =
        port.checks.issueLoad(load, issueOf(load), now, hold, search);
    if (route.held) {
        held.push_back({&load, serial, hold});
        if (!model::lastsUntilDrained(hold.block))
            port.activity.nextCycle();
    } else if (route.supplier) {
        forward(*route.supplier, load);
    } else {
        // A store that has just drained is no quicker than one that has not.
        load.reissued = std::max(load.reissued, lateIssueOf(load));
        read(load);
    }
}

Cycle
LoadQueue::lateIssueOf(const Transfer &load) const
{
    // The store's entry may have gone to a younger store since.
    const Transfer *store = load.producer;
    if (!store || store->seqNum > load.seqNum ||
        port.checks.blockBetween(load, *store) != ForwardingBlock::Late)
        return 0;
    return store->dataReady + port.checks.forwarding.delayOf(
                                  ForwardingBlock::Late, store->handling);
}

void
LoadQueue::forward(const model::CheckedAccess &store, Transfer &load)
{
    port.checks.ports.use(port.now());
    // An in-order core gives no load its result before the tags have come.
    const auto arrived = [this, &load] {
        load.awaited = 0;
        if (inOrder)
            finish(load);
    };
    if (port.checks.forwardedLoadReadsLine(load, &store) &&
        !port.access(load, 0, arrived))
        load.awaited = 1;
    if (!inOrder || load.awaited == 0)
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

Cycle
LoadQueue::endOf(const Held &waiter) const
{
    if (waiter.hold.forSlot)
        return port.checks.slots.available(waiter.hold.paddr) ? port.now()
                                                              : Never;
    return waiter.hold.end(stores[waiter.store].dataReady,
                           stores.isComplete(waiter.store), port.now());
}

[[gnu::noinline]] void
LoadQueue::replayHeld()
{
    retrying.swap(held);
    for (Held &waiter : retrying) {
        const Cycle end = endOf(waiter);
        if (end > port.now()) {
            if (end != Never)
                port.activity.at(end);
            held.push_back(waiter);
            continue;
        }
        port.checks.countHold(waiter.hold, port.now());
        waiter.load->reissued = std::max(waiter.load->reissued, end);
        execute(*waiter.load);
    }
    retrying.clear();
}

} // namespace mtesim::quick
