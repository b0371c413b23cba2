#include "quicksim/timing/core/store_queue.hh"

#include <utility>

namespace mtesim::quick
{

namespace
{

/** From when a store has its line until its entry is free. */
constexpr Cycle WriteCycles = 2;

} // namespace

StoreQueue::StoreQueue(DataPort &port, unsigned backlog,
                       Completion complete_atomic)
    : port(port), completeAtomic(std::move(complete_atomic)),
      capacity(port.context.settings.count("core.store_queue")),
      writePorts(port.context.settings.count("core.store_pipes") +
                 port.context.settings.count("core.load_store_pipes")),
      loadCycles(port.context.settings.count("l1d.latency_cycles")),
      barrierCycles(port.context.settings.count("core.store_barrier_cycles")),
      vectorCycles(port.context.settings.count("core.vector_store_cycles")),
      mayAlias(~port.checks.forwarding.comparedBits() != 0),
      entries(capacity + backlog),
      bucketMask(port.checks.forwarding.comparedBits() % PageBytes /
                 BucketBytes)
{}

Serial
StoreQueue::dispatch()
{
    Transfer &store = entries[dispatched++];
    store.ordered = std::exchange(fenced, false) || store.inst->releases;
    store.dataReady = store.complete = Never;
    store.onCheckPath = store.awaitsCheck = false;
    store.lastReader = 0;
    store.awaited = 0;
    if (store.inst->work == Work::Flush)
        return 0;
    const Serial end = endOfStoresNear(store.access);
    forEachBucket(store.access,
                  [&](unsigned bucket) { lastIn[bucket] = dispatched; });
    if (end <= oldest)
        return 0;
    const Transfer &last = entries[end - 1];
    return model::Forwarding::overlaps(store.access, last.access)
               ? last.lastReader
               : 0;
}

void
StoreQueue::commit()
{
    const Access &access = entries[committed++].access;
    if (access.onTaggedPage() && access.writes())
        port.context.lines.noteWrite(access);
    port.activity.nextCycle();
}

void
StoreQueue::drain()
{
    for (unsigned ports = writePorts; sent < committed; --ports) {
        if (port.own.l1d.congested() ||
            (entries[sent].ordered && oldest < sent))
            return;
        if (entries[sent].ordered && port.now() < lastComplete + barrierCycles)
            return port.activity.at(lastComplete + barrierCycles);
        if (ports == 0)
            return port.activity.nextCycle();
        send(entries[sent++]);
    }
}

void
StoreQueue::send(Transfer &store)
{
    const auto written = [this, &store] { lineWritten(store); };
    store.linesPending = store.pieces();
    if (store.inst->work == Work::Flush) {
        return port.hierarchy.flush(port.own.core,
                                    store.access.pieces[0].paddr,
                                    store.inst->invalidates, written);
    }
    for (unsigned piece = 0; piece < store.pieces(); ++piece) {
        if (port.access(store, piece, written))
            written();
    }
}

void
StoreQueue::lineWritten(Transfer &store)
{
    if (--store.linesPending > 0)
        return;
    store.complete = port.now() + WriteCycles;
    port.activity.at(store.complete);
    if (store.inst->work == Work::Atomic)
        completeAtomic(store.seqNum, port.now() + loadCycles);
}

} // namespace mtesim::quick
