#include "quicksim/timing/core/load_queue.hh"

#include <utility>

namespace mtesim::quick
{

using model::Forwarding;
using model::ForwardingBlock;
using model::Reporting;

LoadQueue::LoadQueue(DataPort &port, StoreQueue &stores,
                     const Forwarding &forwarding, unsigned backlog,
                     Completion complete)
    : port(port), stores(stores), forwarding(forwarding),
      complete(std::move(complete)),
      capacity(port.context.settings.count("core.load_queue")),
      latency(port.context.settings.count("l1d.latency_cycles")),
      vectorCycles(port.context.settings.count("core.vector_load_cycles")),
      entries(capacity + backlog)
{}

const Transfer *
LoadQueue::dispatch()
{
    Transfer &load = entries[dispatched++];
    load.replayed = false;
    load.linesForCommit = 0;
    load.nearStoresEnd = load.inst->work == Work::Prefetch
                             ? 0
                             : stores.endOfStoresNear(load.access);
    using Outlook = Transfer::Outlook;
    load.outlook = load.inst->work == Work::Load ? Outlook::PassesThem
                                                 : Outlook::Uncertain;
    for (Serial end = load.nearStoresEnd; end > stores.first(); --end) {
        Transfer &store = stores[end - 1];
        const bool blocks =
            (store.access.onTaggedPage() || store.access.tagOp ||
             load.handling != Reporting::None) &&
            forwarding.judge({load.access, load.handling},
                             {store.access, store.handling}) !=
                ForwardingBlock::None;
        if (blocks)
            load.outlook = Outlook::Uncertain;
        if (!Forwarding::overlaps(load.access, store.access) ||
            !(blocks || (store.access.writesData() &&
                         load.access.kind == AccessKind::Load)))
            continue;
        // Once the store has drained, a checked load may need a slot.
        load.outlook = load.outlook == Outlook::PassesThem &&
                               forwards(store, load) && port.isSteadyFor(load)
                           ? Outlook::Forwarded
                           : Outlook::Uncertain;
        store.lastReader = load.op;
        return &store;
    }
    return nullptr;
}

void
LoadQueue::execute(Transfer &load)
{
    if (load.nearStoresEnd > stores.first() && meetStores(load))
        return;
    if (load.handling != Reporting::None &&
        !port.slots.available(load.access.pieces[0].paddr)) {
        model::Counters &counters = port.context.counters;
        port.context.trace(Topic::MteCheckSlots, "[%lu] Load waits", load.op);
        ++counters.check_slot_waits;
        held.push_back({&load, std::nullopt, &counters.check_slot_stall_cycles,
                        port.now()});
        return;
    }
    read(load);
}

bool
LoadQueue::meetStores(Transfer &load)
{
    model::Counters &counters = port.context.counters;
    for (Serial end = load.nearStoresEnd; end > stores.first(); --end) {
        const Serial serial = end - 1;
        const Transfer &store = stores[serial];
        if (store.translated > port.now() || stores.isComplete(serial))
            continue;

        if (store.access.onTaggedPage() || store.access.tagOp) {
            const ForwardingBlock block = forwarding.judge(
                {load.access, load.handling}, {store.access, store.handling});
            if (block != ForwardingBlock::None &&
                !stores.releases(serial, block)) {
                port.context.trace(Topic::MteForwarding,
                                   "[%lu] Load waits for [%lu], %s", load.op,
                                   store.op, nameOf(block));
                ++counters.forwards_lost;
                held.push_back({&load, serial,
                                &counters.forwarding_stall_cycles, port.now(),
                                block});
                return true;
            }
        }
        if (!Forwarding::overlaps(load.access, store.access) ||
            !store.access.writesData() || load.access.kind != AccessKind::Load)
            continue;

        if (forwards(store, load))
            forward(store, load);
        else
            held.push_back({&load, serial, nullptr, port.now()});
        return true;
    }
    return false;
}

void
LoadQueue::forward(const Transfer &store, Transfer &load)
{
    port.readPorts.use(port.now());
    // A store that is checked brings the line, and commits first.
    if (forwarding.readsLine(load.handling) && !store.awaitsCheck &&
        !port.access(load, 0, [&load] { load.linesForCommit = 0; }))
        load.linesForCommit = 1;
    finish(load);
}

void
LoadQueue::read(Transfer &load)
{
    port.readPorts.use(port.now());
    if (load.inst->work == Work::Prefetch) {
        if (!port.own.l1d.congested())
            port.access(load, 0, [] {});
        return complete(load.op, port.now() + 1);
    }

    const bool checked = load.handling != Reporting::None;
    load.linesPending = load.pieces();
    for (unsigned piece = 0; piece < load.pieces(); ++piece) {
        const Addr paddr = load.access.pieces[piece].paddr;
        const auto arrived = [this, &load, paddr, checked] {
            if (checked)
                port.releaseSlot(paddr);
            lineRead(load);
        };
        if (port.access(load, piece, arrived))
            lineRead(load);
        else if (checked)
            port.holdSlot(paddr);
    }
}

void
LoadQueue::lineRead(Transfer &load)
{
    if (--load.linesPending == 0)
        finish(load);
}

void
LoadQueue::release()
{
    retrying.swap(held);
    for (const Held &waiter : retrying) {
        if (waiter.store
                ? !stores.releases(*waiter.store, waiter.block)
                : !port.slots.available(waiter.load->access.pieces[0].paddr)) {
            held.push_back(waiter);
            continue;
        }
        if (waiter.stallCycles)
            *waiter.stallCycles += port.now() - waiter.since;
        waiter.load->replayed = true;
        execute(*waiter.load);
    }
    retrying.clear();
}

} // namespace mtesim::quick
