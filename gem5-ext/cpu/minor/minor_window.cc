#include "cpu/minor/minor_window.hh"

namespace gem5::mte
{

namespace
{

/** From a result until its operation can commit. */
constexpr model::Cycle WritebackCycles = 2;

/** A fetch fault travels down the pipeline too, but is no instruction. */
unsigned
loadEntries(const MinorStages::Inst &inst)
{
    return inst->isInst() && inst->staticInst->isLoad() ? 1 : 0;
}

} // namespace

MinorWindow::MinorWindow(MinorStages &stages, MinorStores &stores,
                         model::CheckUnit &checks, MteSystem &mte)
    : stages(stages), stores(stores), checks(checks), mte(mte),
      width(mte.settings.count("core.rename_width")),
      capacity(mte.settings.count("core.rob_entries")),
      loadCapacity(mte.settings.count("core.load_queue"))
{}

bool
MinorWindow::hasRoomFor(const MinorStages::Inst &inst) const
{
    const bool store = inst->isInst() && inst->staticInst->isStore();
    return size() < capacity && loads + loadEntries(inst) <= loadCapacity &&
           !(store && stores.full());
}

MinorOperation &
MinorWindow::add(const MinorStages::Inst &inst)
{
    loads += loadEntries(inst);
    MinorOperation &op = operations.emplace_back();
    op.inst = inst;
    op.seqNum = inst->id.execSeqNum;
    op.pc = inst->pc->instAddr();
    op.executed = model::Never;
    return op;
}

void
MinorWindow::dropYoungest()
{
    loads -= loadEntries(operations.back().inst);
    operations.pop_back();
}

bool
MinorWindow::commit()
{
    const model::Cycle now = stages.cpu.curCycle();
    for (unsigned slot = 0; slot < width; ++slot) {
        if (operations.empty() || operations.front().done == model::Never)
            return slot > 0;
        const MinorOperation &op = operations.front();
        if (op.done + WritebackCycles > now)
            return true;
        if (op.accesses || op.access.tagOp) {
            const model::Cycle may_commit = checks.atHead(op, now);
            if (may_commit > now)
                return may_commit != model::Never || slot > 0;
        }

        if (op.inst->inStoreBuffer)
            stores.commit();
        if (op.inst->traceData)
            op.inst->traceData->dump();
        mte.profileCommit(stages.cpu.cpuId(), op.pc, now);
        stages.scoreboard.commit(op.inst);
        loads -= loadEntries(op.inst);
        operations.pop_front();
    }
    return true;
}

} // namespace gem5::mte
