#include "core/commit_gate.hh"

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
    model::Cycle due = current.couldCommit;
    if (tracked.access.tagOp) {
        due = tagOps.pass({*tracked.access.tagOp, tracked.executed, due});
        DPRINTF(MteTagOps, "[sn:%d] %s waits %d cycles\n", tracked.seqNum,
                nameOf(*tracked.access.tagOp), due - current.couldCommit);
    } else if (tracked.awaitsCheck) {
        if (tracked.tagReadsPending > 0)
            return std::nullopt;
        due = storeCheck.check({tracked.tagsArrived, due});
        DPRINTF(MteStoreCheck, "[sn:%d] Store waits %d cycles\n",
                tracked.seqNum, due - current.couldCommit);
    }
    return due;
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
