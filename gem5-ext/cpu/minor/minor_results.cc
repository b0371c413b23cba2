#include "cpu/minor/minor_results.hh"

#include <algorithm>
#include <memory>
#include <utility>

namespace gem5::mte
{

void
MinorResults::await(MinorOperation &op)
{
    awaited.push_back(&op);
    minor::Scoreboard::Index index = 0;
    if (op.loadsTag() &&
        stages.scoreboard.findIndex(op.inst->flatDestRegIdx.front(), index)) {
        disown(op, 0);
        stages.scoreboard.returnCycle[index] = Cycles(op.executed);
    }
}

void
MinorResults::awaitIfMerge(MinorOperation &op)
{
    if (awaited.empty() || !awaited.back()->loadsTag() ||
        awaited.back()->seqNum() + 1 != op.seqNum())
        return;
    op.done = MinorOperation::Unknown;
    awaited.push_back(&op);
    minor::Scoreboard::Index index = 0;
    if (stages.scoreboard.findIndex(op.inst->flatDestRegIdx.front(), index))
        ++stages.scoreboard.numUnpredictableResults[index];
}

void
MinorResults::collect(model::Cycle cycle)
{
    auto kept = awaited.begin();
    model::Cycle previous = MinorOperation::Unknown;
    for (MinorOperation *op : awaited) {
        const bool merge = !op->transfer;
        if (merge && previous != MinorOperation::Unknown)
            announce(*op, previous + 1);
        // A forwarded load is answered at once, and takes as long as a hit.
        else if (!merge && op->transfer->isComplete())
            deliver(*op, std::max(cycle, op->executed + 1));
        else
            *kept++ = op;
        previous = op->done;
    }
    awaited.erase(kept, awaited.end());
}

void
MinorResults::deliver(MinorOperation &op, model::Cycle answered)
{
    writeRegisters(op);
    minor::LSQ &lsq = stages.lsq;
    if (!lsq.transfers.empty() && lsq.transfers.front() == op.transfer)
        lsq.popResponse(op.transfer);
    else
        delete op.transfer;
    op.transfer = nullptr;

    // The L1 itself took one of the load's cycles.
    announce(op, answered + loadCycles - 1 +
                     (op.access && op.access->vectorData ? vectorCycles : 0));
}

void
MinorResults::announce(MinorOperation &op, model::Cycle done)
{
    op.done = done;
    due = std::max(due, done);
    minor::Scoreboard &scoreboard = stages.scoreboard;
    const std::vector<RegId> &results = op.inst->flatDestRegIdx;
    for (std::size_t i = 0; i < results.size(); ++i) {
        minor::Scoreboard::Index index = 0;
        if (!op.overwritten[i] && scoreboard.findIndex(results[i], index)) {
            --scoreboard.numUnpredictableResults[index];
            scoreboard.returnCycle[index] = Cycles(op.done);
        }
    }
}

void
MinorResults::writeRegisters(const MinorOperation &op)
{
    if (op.transfer->skippedMemAccess() || op.loadsTag())
        return;

    // The instruction writes all of its results, so put the newer ones back.
    SimpleThread &thread = stages.thread;
    std::vector<std::pair<RegId, std::vector<std::uint8_t>>> newer;
    const std::vector<RegId> &results = op.inst->flatDestRegIdx;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (op.overwritten[i]) {
            auto &[reg, value] = newer.emplace_back(
                results[i], results[i].regClass().regBytes());
            thread.getReg(reg, value.data());
        }
    }
    const std::unique_ptr<PCStateBase> pc(thread.pcState().clone());

    minor::ExecContext context = stages.contextOf(op.inst);
    op.inst->staticInst->completeAcc(op.transfer->packet, &context,
                                     op.inst->traceData);

    thread.pcState(*pc);
    for (const auto &[reg, value] : newer)
        thread.setReg(reg, value.data());
}

void
MinorResults::overwrite(const MinorOperation &younger)
{
    const std::vector<RegId> &written = younger.inst->flatDestRegIdx;
    for (MinorOperation *op : awaited) {
        const std::vector<RegId> &results = op->inst->flatDestRegIdx;
        for (std::size_t i = 0; i < results.size(); ++i) {
            if (op != &younger &&
                std::count(written.begin(), written.end(), results[i]) > 0)
                disown(*op, i);
        }
    }
}

void
MinorResults::disown(MinorOperation &op, std::size_t result)
{
    minor::Scoreboard::Index index = 0;
    if (!op.overwritten[result] &&
        stages.scoreboard.findIndex(op.inst->flatDestRegIdx[result], index)) {
        op.overwritten[result] = true;
        --stages.scoreboard.numUnpredictableResults[index];
    }
}

} // namespace gem5::mte
