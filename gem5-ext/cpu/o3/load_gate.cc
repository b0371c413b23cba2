#include "cpu/o3/load_gate.hh"

#include <algorithm>
#include <utility>

namespace gem5::mte
{

void
LoadGate::resume(o3::DynInst &load)
{
    const auto entry =
        std::find_if(held.begin(), held.end(),
                     [&](const Held &h) { return h.load.get() == &load; });
    if (entry == held.end())
        return;
    O3Pipeline::restoreLoad(load, entry->hasRequest);
    held.erase(entry);
}

model::LoadRoute
LoadGate::admit(const o3::DynInstPtr &inst, const model::CheckedAccess &load,
                model::Cycle issued)
{
    const model::Cycle now = cpu.curCycle();
    Held waiter{inst, nullptr, {}};
    const auto search = [&](auto stops_at) {
        O3Pipeline::searchOlderStores(*inst, [&](const o3::DynInstPtr &older) {
            const Tracked *store = inFlight.find(*older);
            const bool visible =
                store &&
                (store->compared <= now ||
                 model::Forwarding::overlaps(load.access, store->access));
            if (!visible)
                return false;
            if (stops_at({*store, disambiguator.forwardsFrom(*older), true}))
                waiter.store = older;
            return bool(waiter.store);
        });
    };

    const model::LoadRoute route =
        checks.issueLoad(load, issued, now, waiter.hold, search);
    if (route.held)
        defer(std::move(waiter));
    return route;
}

bool
LoadGate::holdForStore(const o3::DynInstPtr &inst,
                       const model::CheckedAccess &load, model::Cycle issued)
{
    const auto [store, overlaps] =
        disambiguator.conflictOf(*inst, load.access, issued);
    if (!store)
        return false;
    Held waiter{inst, store, {}};
    waiter.forAddress = !overlaps;
    if (overlaps)
        checks.holdForData(load, cpu.curCycle(), waiter.hold);
    defer(std::move(waiter));
    return true;
}

void
LoadGate::defer(Held waiter)
{
    waiter.hasRequest = O3Pipeline::deferLoad(*waiter.load);
    const auto younger =
        std::find_if(held.begin(), held.end(), [&](const Held &h) {
            return h.load->seqNum > waiter.load->seqNum;
        });
    held.insert(younger, std::move(waiter));
}

bool
LoadGate::storeIsReady(const Held &waiter) const
{
    const o3::DynInst &store = *waiter.store;
    if (waiter.forAddress)
        return store.isExecuted() || disambiguator.knowsAddress(store);
    const model::Cycle now = cpu.curCycle();
    return store.isCompleted() ||
           waiter.hold.end(disambiguator.forwardsFrom(store), false, now) <=
               now;
}

bool
LoadGate::takeForwardingSlot()
{
    const unsigned most = checks.forwarding.loadsPerCycle;
    if (std::exchange(lastForwarded, cpu.curCycle()) != cpu.curCycle())
        forwarded = 0;
    return most == 0 || forwarded++ < most;
}

bool
LoadGate::wasOvertaken(const o3::DynInst &inst, const Tracked &store)
{
    return O3Pipeline::anyYoungerLoad(inst, [&](const o3::DynInst &younger) {
        const Tracked *load = inFlight.find(younger);
        return load && checks.blockBetween(*load, store) !=
                           model::ForwardingBlock::None;
    });
}

void
LoadGate::storeReady(const o3::DynInst &store)
{
    if (store.isSquashed())
        return;
    disambiguator.storeReady(store, cpu.curCycle());
    for (Held &h : held) {
        if (h.store.get() == &store && !h.released && storeIsReady(h) &&
            takeForwardingSlot())
            h.release();
    }
}

void
LoadGate::tick()
{
    held.erase(
        std::remove_if(held.begin(), held.end(),
                       [](const Held &h) { return h.load->isSquashed(); }),
        held.end());

    // A released load takes its slot only when it issues again. Release one at
    // a time, so that the loads do not all race for the same slot.
    bool slot_promised =
        std::any_of(held.begin(), held.end(),
                    [](const Held &h) { return h.released && !h.store; });
    for (Held &h : held) {
        if (h.released)
            continue;
        checks.countHold(h.hold, cpu.curCycle());
        if (h.store ? storeIsReady(h) && takeForwardingSlot()
                    : !slot_promised && checks.slots.available(h.hold.paddr)) {
            slot_promised |= !h.store;
            h.release();
        }
    }
}

} // namespace gem5::mte
