#include "cpu/o3/commit_gate.hh"

#include <algorithm>

#include "isa/debug_flags.hh"

namespace gem5::mte
{

void
CommitGate::guard(o3::DynInst &head, const Tracked &tracked)
{
    const model::Cycle now = cpu.curCycle();
    if (current.seqNum != head.seqNum) {
        if (!head.readyToCommit() || !head.isExecuted())
            return;
        current = {head.seqNum, now, std::nullopt};
    }

    if (head.fault == NoFault) {
        if (!current.due)
            current.due = schedule(tracked);
        if (!current.due || *current.due > now) {
            head.clearCanCommit();
            return;
        }
        head.fault = verdict(tracked);
    }
    if (!head.readyToCommit()) {
        head.setCanCommit();
        cpu.wakeCPU();
        cpu.activityThisCycle();
    }
}

std::optional<model::Cycle>
CommitGate::schedule(const Tracked &tracked)
{
    if (tracked.awaited > 0)
        return std::nullopt;
    const model::Access &access = tracked.access;
    model::Cycle due = current.couldCommit;
    if (access.tagOp) {
        due = tagOps.pass({*access.tagOp, tracked.executed, due});
        DPRINTF(MteTagOps, "[sn:%d] %s waits %d cycles\n", tracked.seqNum,
                nameOf(*access.tagOp), due - current.couldCommit);
        return due;
    }
    // An instruction takes one turn, however many micro-ops it has.
    const bool paced = !access.continuation;
    if (access.kind == model::AccessKind::Load && paced)
        return rates.load(tracked.executed,
                          tracked.handling != model::Reporting::None);

    if (tracked.awaitsCheck) {
        due = storeCheck.check({tracked.tagsArrived, due, access.vectorData});
        DPRINTF(MteStoreCheck, "[sn:%d] Store waits %d cycles\n",
                tracked.seqNum, due - current.couldCommit);
    }
    return paced ? std::max(due, rates.store(tracked.executed)) : due;
}

void
CommitGate::storeCommitted(const Tracked *tracked)
{
    if (!tracked ||
        !(tracked->access.tagOp || storeCheck.applies(tracked->handling)))
        storeCheck.passUnchecked();
}

Fault
CommitGate::verdict(const Tracked &tracked) const
{
    if (tracked.access.tagOp == model::TagOp::Ldg &&
        tracked.loadedTag != core.mte.tags.load(tracked.access))
        return std::make_shared<ReExec>();
    return core.verify(tracked.access);
}

} // namespace gem5::mte
