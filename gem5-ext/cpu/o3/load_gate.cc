#include "cpu/o3/load_gate.hh"

#include <algorithm>

#include "isa/debug_flags.hh"

namespace gem5::mte
{

using model::ForwardingBlock;

void
LoadGate::resume(o3::DynInst &load)
{
    const auto entry =
        std::find_if(held.begin(), held.end(),
                     [&](const Held &h) { return h.load.get() == &load; });
    if (entry == held.end())
        return;
    load.translationStarted(entry->hasRequest);
    load.translationCompleted(entry->hasRequest);
    held.erase(entry);
}

LoadGate::Admission
LoadGate::admit(const o3::DynInstPtr &load,
                const model::Forwarding::Side &side)
{
    const Addr paddr = side.access.pieces[0].paddr;
    const Meeting meeting = meetStores(*load, side);
    if (meeting.blocker) {
        counters.forwards_lost +=
            meeting.block != ForwardingBlock::None ? 1 : 0;
    } else if (side.handling != model::Reporting::None && !meeting.supplier &&
               !slots.available(paddr)) {
        DPRINTF(MteCheckSlots, "[sn:%d] Load waits\n", load->seqNum);
        ++counters.check_slot_waits;
    } else {
        return meeting.supplier && meeting.supplier->awaitsCheck
                   ? Admission::BehindCheck
                   : Admission::Free;
    }

    const auto younger =
        std::find_if(held.begin(), held.end(), [&](const Held &h) {
            return h.load->seqNum > load->seqNum;
        });
    held.insert(younger, {load, meeting.blocker, paddr,
                          load->translationStarted(), meeting.block});
    load->translationStarted(true);
    load->translationCompleted(false);
    return Admission::Held;
}

LoadGate::Meeting
LoadGate::meetStores(const o3::DynInst &load,
                     const model::Forwarding::Side &side)
{
    auto &queue = *load.sqIt._cq;
    for (std::size_t index = load.sqIt._idx; index > queue.head(); --index) {
        const o3::DynInstPtr &store = queue[index - 1].instruction();
        if (store->isCompleted())
            break; // It has gone to the cache, and so have all before it.
        const Tracked *tracked = inFlight.find(*store);
        if (!tracked)
            continue;
        const bool overlaps =
            model::Forwarding::overlaps(side.access, tracked->access);
        if (!overlaps && tracked->compared > cpu.curCycle())
            continue;
        const ForwardingBlock block =
            forwarding.judge(side, {tracked->access, tracked->handling});
        if (block != ForwardingBlock::None &&
            (lastsUntilDrained(block) || !store->isExecuted())) {
            DPRINTF(MteForwarding, "[sn:%d] Load waits for [sn:%d], %s\n",
                    load.seqNum, store->seqNum, nameOf(block));
            return {store, block};
        }
        if (!forwarding.enabled() && overlaps &&
            tracked->access.writesData() &&
            side.access.kind == model::AccessKind::Load)
            return {store};
        if (model::Forwarding::supplies(tracked->access, side.access))
            return {nullptr, ForwardingBlock::None, tracked};
    }
    return {};
}

bool
LoadGate::wasOvertaken(const o3::DynInst &store, const Tracked &tracked)
{
    for (auto entry = store.lqIt; entry != store.lqIt._cq->end(); ++entry) {
        const Tracked *load = inFlight.find(*entry->instruction());
        if (load && forwarding.judge({load->access, load->handling},
                                     {tracked.access, tracked.handling}) !=
                        ForwardingBlock::None)
            return true;
    }
    return false;
}

void
LoadGate::storeExecuting(const o3::DynInst &store)
{
    for (Held &h : held) {
        if (h.store.get() == &store && !lastsUntilDrained(h.block)) {
            h.released = true;
            h.load->translationCompleted(true);
        }
    }
}

void
LoadGate::tick()
{
    held.erase(
        std::remove_if(held.begin(), held.end(),
                       [](const Held &h) { return h.load->isSquashed(); }),
        held.end());

    // A released load takes its slot only when it has issued again. One at a
    // time keeps them all from racing for the same one.
    bool slot_promised =
        std::any_of(held.begin(), held.end(),
                    [](const Held &h) { return h.released && !h.store; });
    for (Held &h : held) {
        if (h.released)
            continue;
        if (h.store) {
            counters.forwarding_stall_cycles +=
                h.block != ForwardingBlock::None ? 1 : 0;
            h.released = h.store->isCompleted();
        } else {
            ++counters.check_slot_stall_cycles;
            h.released = !slot_promised && slots.available(h.paddr);
            slot_promised |= h.released;
        }
        if (h.released)
            h.load->translationCompleted(true);
    }
}

} // namespace gem5::mte
