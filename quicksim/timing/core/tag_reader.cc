#include "quicksim/timing/core/tag_reader.hh"

#include <utility>

#include "model/checks/store_check.hh"

namespace mtesim::quick
{

namespace
{

/** From the L1's having the line until the check has its tags. */
constexpr Cycle ReadCycles = 2;

} // namespace

void
TagReader::start(Transfer &store)
{
    for (unsigned piece = 0; piece < store.pieces(); ++piece) {
        if (model::StoreCheck::readsLine(store.access, piece)) {
            queue.push_back({&store, store.access.pieces[piece].paddr});
            store.awaitsCheck = true;
            ++store.linesForCommit;
        }
    }
}

bool
TagReader::trySend(Read &read)
{
    Context &context = port.context;
    model::Counters &counters = context.counters;
    Transfer &store = *read.store;
    if (!port.slots.available(read.paddr)) {
        if (read.slotWantedSince == Never) {
            context.trace(Topic::MteCheckSlots, "[%lu] Store waits", store.op);
            read.slotWantedSince = port.now();
            ++counters.check_slot_waits;
        }
        return false;
    }
    if (read.slotWantedSince != Never)
        counters.check_slot_stall_cycles +=
            port.now() - std::exchange(read.slotWantedSince, Never);
    if (!port.portFreeForTagRead()) {
        ++counters.port_stall_cycles;
        if (!std::exchange(read.waitedForPort, true)) {
            context.trace(Topic::MtePorts, "[%lu] Tag read waits", store.op);
            ++counters.port_waits;
        }
        port.activity.nextCycle();
        return false;
    }
    if (port.own.l1d.congested())
        return false;

    context.trace(Topic::MteStoreCheck, "[%lu] Reading tags of %#lx", store.op,
                  store.access.pointer.address());
    port.readPorts.use(port.now());
    ++counters.store_tag_reads;
    // With the store's PC and address, it trains prefetchers as a load would.
    Request request{read.paddr, store.pc, port.own.core};
    request.cause = Cause::StoreCheck;
    request.pointer = store.access.pointer;
    if (port.own.l1d.hit(request)) {
        arrived(store);
        return true;
    }
    port.holdSlot(read.paddr);
    port.own.l1d.miss(request, [this, &store, paddr = read.paddr] {
        port.releaseSlot(paddr);
        port.activity.thisCycle();
        arrived(store);
    });
    return true;
}

void
TagReader::arrived(Transfer &store)
{
    --store.linesForCommit;
    store.tagsArrived = port.now() + ReadCycles;
}

} // namespace mtesim::quick
