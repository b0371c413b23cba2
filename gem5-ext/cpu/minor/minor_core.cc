#include "cpu/minor/minor_core.hh"

#include <algorithm>
#include <utility>

#include "isa/debug_flags.hh"
#include "isa/instruction.hh"
#include "isa/mmu.hh"

namespace gem5::mte
{

namespace
{

bool
isBarrier(const StaticInst &inst)
{
    return inst.isReadBarrier() || inst.isWriteBarrier();
}

/** Whether it must wait until all before it have committed and drained. */
bool
runsAlone(const StaticInst &inst)
{
    return inst.isNonSpeculative() || inst.isSerializing() ||
           inst.isSquashAfter() || inst.isAtomic() ||
           inst.isStoreConditional() || (isBarrier(inst) && !inst.isLoad());
}

} // namespace

MinorCore::MinorCore(const MteMinorCPUParams &params, MinorStages &stages)
    : Core(*params.mte, params), stages(stages),
      width(std::min(mte.settings.count("core.issue_width"),
                     mte.settings.count("core.rename_width"))),
      storeCycles(mte.settings.count("core.store_latency_cycles")),
      vectorStoreCycles(mte.settings.count("core.vector_store_cycles")),
      costs(mte.settings), slots(mte.settings), ports(mte.settings),
      l1(L1Port::Setup(params), stages.cpu, stages.lsq.getDcachePort(), slots),
      stores(stages, mte.settings), results(stages, mte.settings),
      window(stages, stores, mte),
      lineReader(stages, mte.counters, {l1, ports, slots})
{
    fatal_if(params.executeIssueLimit != 1 ||
                 params.executeLSQMaxStoreBufferStoresPerCycle != 1,
             "%s steps its issue and its store buffer one at a time.", name());
    // A miss there would stop all younger accesses. L1Port waits in its place.
    static_cast<MMU *>(params.mmu)->delayOnlyFetches();
}

bool
MinorCore::betweenInstructions() const
{
    return !current.op && stages.thread.pcState().microPC() == 0;
}

void
MinorCore::cycle(bool stopping)
{
    // Memory's answer starts a stopped clock only from the cycle after.
    const model::Cycle now = stages.cpu.curCycle();
    results.collect(std::exchange(lastCycle, now) + 1 == now ? now : now - 1);

    l1.sendingCheckedLoad(false);
    bool busy = stores.drain();
    busy |= window.commit();
    for (unsigned slot = 0; slot < width && !stages.redirected(); ++slot) {
        if (stopping && betweenInstructions())
            break;
        if (!(current.op || issue()) || !execute(*current.op))
            break;
        current = {};
        busy = true;
    }
    busy |= lineReader.send();

    if (busy || current.op || now < std::max(busyUntil, results.lastDue()))
        stages.wake();
}

bool
MinorCore::issue()
{
    const MinorStages::Inst inst = stages.next();
    if (!inst || !window.hasRoomFor(inst) || !stages.issue(inst))
        return false;
    current.op = &window.add(inst);
    current.fault = inst->fault;
    return true;
}

bool
MinorCore::execute(MinorOperation &op)
{
    if (current.fault != NoFault)
        return takeFault(op);
    const StaticInstPtr &inst = op.inst->staticInst;
    if (runsAlone(*inst) && !alone())
        return false;
    if (inst->isMemRef())
        return executeAccess(op);

    minor::ExecContext context = stages.contextOf(op.inst);
    current.fault = inst->execute(&context, op.inst->traceData);
    if (current.fault != NoFault)
        return takeFault(op);
    if (inst->isNop() && dynamic_cast<const StoreFence *>(inst.get()))
        stores.fence();
    op.executed = stages.cpu.curCycle();
    op.done = op.executed + stages.latencyOf(op.inst);
    results.awaitIfMerge(op);
    finish(op);
    return true;
}

bool
MinorCore::executeAccess(MinorOperation &op)
{
    minor::LSQ &lsq = stages.lsq;
    minor::ExecContext context = stages.contextOf(op.inst);
    const StaticInstPtr &inst = op.inst->staticInst;

    if (!op.inst->inLSQ) {
        current.held = false;
        const Fault fault = inst->initiateAcc(&context, op.inst->traceData);
        if (current.held)
            return false;
        if (!op.inst->inLSQ) {
            current.fault = fault;
            if (fault != NoFault)
                return takeFault(op);
            lsq.pushFailedRequest(op.inst);
            op.inst->inLSQ = true;
        }
    } else {
        l1.sendingCheckedLoad(inst->isLoad() && op.checked());
        stages.stepRequest();
    }

    if (op.executed == MinorOperation::Unknown) {
        if (lsq.transfers.empty())
            return false;
        MinorStages::Transfer &transfer = *lsq.transfers.front();
        if (op.inst->translationFault != NoFault && !inst->isPrefetch()) {
            current.fault = op.inst->translationFault;
            lsq.popResponse(&transfer);
            return takeFault(op);
        }
        if (op.access && (op.access->onTaggedPage() || op.access->tagOp))
            retire(context, *op.access);
        if (op.access && op.loadsTag()) {
            lastTag = mte.tags.load(*op.access);
            inst->completeAcc(nullptr, &context, op.inst->traceData);
        }
        accept(op, transfer);
    }

    // Only a plain load lets younger operations go on without its answer.
    if (op.transfer && (!lsq.transfers.empty() || isBarrier(*inst)))
        return false;
    finish(op);
    return true;
}

Fault
MinorCore::access(ExecContext &xc, PendingAccess &pending)
{
    MinorOperation &op = *current.op;
    // Minor runs an instruction again when its translation faults late.
    if (op.inst->inLSQ)
        return op.inst->translationFault;

    model::Access &access = pending.access;
    if (const auto cause = place(xc.tcBase(), access, pending.flags))
        return mte.fault(*cause);

    op.access = access;
    op.handling = costs.handling(thread(), access);

    const bool loads = op.inst->staticInst->isLoad();
    current.held = loads ? !admit(op, access.pieces[0].paddr)
                         : pending.flags.isSet(Request::RELEASE) && !alone();
    if (current.held)
        return NoFault;
    if (Fault fault = verify(access))
        return fault;
    l1.sendingCheckedLoad(loads && op.checked());
    return pending.perform();
}

bool
MinorCore::admit(const MinorOperation &load, Addr paddr)
{
    model::Counters &counters = mte.counters;
    const MinorStores::Wait wait = stores.hinder(load);
    if (wait == MinorStores::Wait::ForTags) {
        ++counters.forwarding_stall_cycles;
        if (!std::exchange(current.lostForward, true))
            ++counters.forwards_lost;
    }
    if (wait != MinorStores::Wait::None)
        return false;
    if (!load.checked() || slots.available(paddr))
        return true;

    ++counters.check_slot_stall_cycles;
    if (!std::exchange(current.waitedForSlot, true)) {
        DPRINTF(MteCheckSlots, "[sn:%d] Load waits\n", load.seqNum());
        ++counters.check_slot_waits;
    }
    return false;
}

void
MinorCore::accept(MinorOperation &op, MinorStages::Transfer &transfer)
{
    minor::LSQ &lsq = stages.lsq;
    const model::Access access = op.access.value_or(model::Access{});
    op.executed = stages.cpu.curCycle();

    if (transfer.needsToBeSentToStoreBuffer()) {
        lsq.sendStoreToStoreBuffer(&transfer);
        lsq.popResponse(&transfer);
        op.done = op.executed + storeCycles +
                  (access.vectorData ? vectorStoreCycles : 0);
        if (window.checksBeforeCommit(op.handling))
            lineReader.readTags(op, access);
        if (!op.awaitsCheck)
            lineReader.translate(op, access);
        stores.add(op);
        return;
    }

    op.transfer = &transfer;
    results.await(op);
    if (!transfer.isLoad || transfer.issuedToMemory)
        return;
    // The load/store queue would hand its answers over in order.
    lsq.transfers.pop();
    ports.use(op.executed);
    if (transfer.isComplete() && stores.leavesLineTo(op))
        lineReader.fetchLine(op, access);
}

void
MinorCore::finish(MinorOperation &op)
{
    results.overwrite(op);
    if (op.done != MinorOperation::Unknown)
        busyUntil = std::max(busyUntil, op.done);
    if (op.inst->isLastOpInInst())
        mte.countInstruction();
    stages.executed(op.inst);
}

bool
MinorCore::takeFault(MinorOperation &op)
{
    // The kernel must find every older result in its register, or in memory.
    if (!alone())
        return false;
    stages.thread.pcState(*op.inst->pc);
    current.fault->invoke(stages.thread.getTC(), op.inst->staticInst);
    stages.faulted(op.inst);
    window.dropYoungest();
    return true;
}

} // namespace gem5::mte
