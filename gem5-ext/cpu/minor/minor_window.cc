#include "cpu/minor/minor_window.hh"

#include <algorithm>

#include "isa/debug_flags.hh"
#include "isa/tag_instructions.hh"

namespace gem5::mte
{

namespace
{

/** From a result until its operation can commit. */
constexpr model::Cycle WritebackCycles = 2;

/** What stands for a fault in fetching is not an instruction. */
unsigned
loadEntries(const MinorStages::Inst &inst)
{
    return inst->isInst() && inst->staticInst->isLoad() ? 1 : 0;
}

} // namespace

MinorWindow::MinorWindow(MinorStages &stages, MinorStores &stores,
                         MteSystem &mte)
    : stages(stages), stores(stores), profile(mte.profile),
      width(mte.settings.count("core.rename_width")),
      capacity(mte.settings.count("core.rob_entries")),
      loadCapacity(mte.settings.count("core.load_queue")),
      storeCheck(mte.settings, mte.counters),
      tagOps(mte.settings, mte.counters), rates(mte.settings)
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
        if (operations.empty() ||
            operations.front().done == MinorOperation::Unknown)
            return slot > 0;
        const MinorOperation &op = operations.front();
        if (op.done + WritebackCycles > now)
            return true;
        couldCommit = std::min(couldCommit, now);
        if (op.awaited > 0)
            return slot > 0;
        if (mayCommit == MinorOperation::Unknown)
            mayCommit = turnOf(op);
        if (mayCommit > now)
            return true;

        couldCommit = mayCommit = MinorOperation::Unknown;
        if (op.inst->inStoreBuffer)
            stores.commit();
        if (op.inst->traceData)
            op.inst->traceData->dump();
        profile.commit(stages.cpu.cpuId(), op.inst->pc->instAddr(), now);
        stages.scoreboard.clearInstDests(op.inst, false);
        loads -= loadEntries(op.inst);
        operations.pop_front();
    }
    return true;
}

model::Cycle
MinorWindow::turnOf(const MinorOperation &op)
{
    std::optional<model::TagOp> tag_op;
    if (op.access)
        tag_op = op.access->tagOp;
    else if (op.inst->staticInst->opClass() == IrgOp)
        tag_op = model::TagOp::Irg;
    if (tag_op) {
        const model::Cycle turn =
            tagOps.pass({*tag_op, op.executed, couldCommit});
        DPRINTF(MteTagOps, "[sn:%d] %s waits %d cycles\n", op.seqNum(),
                nameOf(*tag_op), turn - couldCommit);
        return turn;
    }
    if (!op.access)
        return couldCommit;
    // An instruction takes one turn, however many micro-ops it has.
    const bool paced = !op.access->continuation;
    if (op.access->kind == model::AccessKind::Load)
        return paced ? rates.load(op.executed, op.checked()) : couldCommit;

    const model::Cycle turn = paced ? rates.store(op.executed) : couldCommit;
    if (!storeCheck.applies(op.handling))
        storeCheck.passUnchecked();
    if (!op.awaitsCheck)
        return turn;
    const model::Cycle checked =
        storeCheck.check({op.tagsArrived, couldCommit, op.access->vectorData});
    DPRINTF(MteStoreCheck, "[sn:%d] Store waits %d cycles\n", op.seqNum(),
            checked - couldCommit);
    return std::max(turn, checked);
}

} // namespace gem5::mte
