#include "cpu/o3/load_gate.hh"

#include <algorithm>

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
LoadGate::admit(const o3::DynInstPtr &inst, const model::CheckedAccess &load)
{
    const model::Cycle now = cpu.curCycle();
    o3::DynInstPtr found;
    const auto search = [&](auto stops_at) {
        O3Pipeline::searchOlderStores(*inst, [&](const o3::DynInstPtr &older) {
            const Tracked *store = inFlight.find(*older);
            const bool visible =
                store &&
                (store->compared <= now ||
                 model::Forwarding::overlaps(load.access, store->access));
            if (visible && stops_at({*store, older->isExecuted(), true}))
                found = older;
            return bool(found);
        });
    };

    model::LoadHold hold;
    const model::LoadRoute route = checks.issueLoad(load, now, hold, search);
    if (route.held) {
        const auto younger =
            std::find_if(held.begin(), held.end(), [&](const Held &h) {
                return h.load->seqNum > load.seqNum;
            });
        held.insert(younger,
                    {inst, found, hold, O3Pipeline::deferLoad(*inst)});
    }
    return route;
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
LoadGate::storeExecuting(const o3::DynInst &store)
{
    for (Held &h : held) {
        if (h.store.get() == &store && h.hold.endedBy(true, false))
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
        if (h.store ? h.store->isCompleted()
                    : !slot_promised && checks.slots.available(h.hold.paddr)) {
            slot_promised |= !h.store;
            h.release();
        }
    }
}

} // namespace gem5::mte
