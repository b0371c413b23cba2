#include "quicksim/timing/core/tag_reader.hh"

namespace mtesim::quick
{

namespace
{

/** From when the L1 has the line until the check has its tags. */
constexpr Cycle ReadCycles = 2;

} // namespace

[[gnu::noinline]] void
TagReader::sendQueued()
{
    using model::TagReadOutcome;
    port.useBookedPorts();
    for (; !queue.empty(); queue.pop()) {
        Read &read = queue.front();
        const TagReadOutcome outcome =
            port.checks.sendTagRead(read.tags, port.now(), [&] {
                return sendToL1(*read.store, read.tags.paddr);
            });
        // Otherwise a fill wakes the core, as it frees a slot or an MSHR.
        if (outcome == TagReadOutcome::NoPort)
            port.activity.nextCycle();
        if (outcome != TagReadOutcome::Sent)
            return;
    }
}

bool
TagReader::sendToL1(Transfer &store, Addr paddr)
{
    if (port.own.l1d.congested())
        return false;
    // With the store's PC and address, the read trains prefetchers as a load.
    Request request{paddr, store.pc, port.own.core};
    request.cause = Cause::StoreCheck;
    request.pointer = store.access.pointer;
    if (port.own.l1d.hitQuietly(paddr) || port.own.l1d.hit(request)) {
        store.noteArrival(port.now() + ReadCycles);
        return true;
    }
    store.tagsMissed = port.now();
    port.checks.slots.acquire(paddr);
    port.own.l1d.miss(request, [this, &store, paddr] {
        port.checks.slots.release(paddr);
        port.activity.thisCycle();
        store.noteArrival(port.now() + ReadCycles);
    });
    return true;
}

} // namespace mtesim::quick
