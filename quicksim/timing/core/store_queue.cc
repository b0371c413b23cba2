#include "quicksim/timing/core/store_queue.hh"

#include <utility>

namespace mtesim::quick
{

namespace
{

/** From when a store has its line until its entry is free. */
constexpr Cycle WriteCycles = 2;
constexpr Serial NeighbourStores = 4;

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
StoreQueue::dispatch(Transfer &store)
{
    const Serial own_end = ++dispatched;
    store.ordered = std::exchange(fenced, false) || store.inst->releases;
    store.dataReady = store.complete = store.tagsMissed = Never;
    store.onCheckPath = store.awaitsCheck = false;
    store.lastReader = 0;
    store.awaited = 0;
    if (store.inst->work == Work::Flush)
        return 0;
    const Serial end = endOfStoresNear(store.access);
    forEachBucket(store.access,
                  [&](unsigned bucket) { lastIn[bucket] = own_end; });
    // Stores to neighbouring bytes share a bucket, so look a little way back.
    for (Serial at = end; at > oldest && at + NeighbourStores > end; --at) {
        const Transfer &older = entries[at - 1];
        if (model::Forwarding::overlaps(store.access, older.access))
            return older.lastReader;
    }
    return 0;
}

void
StoreQueue::commit(Cycle now)
{
    const Access &access = entries[committed++].access;
    if (access.onTaggedPage() && access.writes())
        port.context.lines.noteWrite(access);
    port.activity.soon(now + 1);
}

[[gnu::noinline]] void
StoreQueue::drain(Cycle now)
{
    for (unsigned ports = writePorts; sent < committed; --ports) {
        Transfer &store = entries[sent];
        if (port.own.l1d.congested() || (store.ordered && oldest < sent))
            return;
        if (store.ordered && now < lastComplete + barrierCycles)
            return port.activity.at(lastComplete + barrierCycles);
        if (ports == 0)
            return port.activity.soon(now + 1);
        ++sent;
        if (store.inst->form == Form::Store && store.pieces() == 1 &&
            port.hitsQuietly(store.access.pieces[0], true))
            setComplete(store, now);
        else
            send(store);
    }
}

[[gnu::noinline]] void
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
    setComplete(store, port.now());
    if (store.inst->work == Work::Atomic)
        completeAtomic(store.seqNum, port.now() + loadCycles);
}

void
StoreQueue::setComplete(Transfer &store, Cycle now)
{
    store.complete = now + WriteCycles;
    port.activity.soon(now + WriteCycles);
}

} // namespace mtesim::quick
