#pragma once

#include "cpu/l1_port.hh"
#include "cpu/minor/minor_line_reader.hh"
#include "cpu/minor/minor_results.hh"
#include "cpu/minor/minor_window.hh"
#include "model/checks/check_costs.hh"
#include "params/MteMinorCPU.hh"

namespace gem5::mte
{

/**
 * MTE in gem5's Minor pipeline.
 *
 * Left alone, Minor executes an instruction as it commits it, so nothing gets
 * past a miss. Here it executes as it issues, and then waits in a window to
 * commit. Nothing older can fault or branch by then, so tags are compared and
 * written at once, and no operation is ever undone.
 */
class MinorCore : public Core
{
  public:
    MinorCore(const MteMinorCPUParams &params, MinorStages &stages);

    Fault access(ExecContext &xc, PendingAccess &pending) override;
    model::Tag loadedTag(ExecContext &) override { return lastTag; }
    bool takesStoreFences() const override { return true; }

    /** The back end's part of a cycle. If `stopping`, it starts nothing new.
     */
    void cycle(bool stopping);

    /** Whether no instruction is part-way through executing. */
    bool betweenInstructions() const;
    /** Whether all that has issued has committed, and been written. */
    bool empty() const { return window.size() == 0 && stores.empty(); }

    Port &dataPort() { return l1; }

  private:
    bool issue();
    /** @return False if the operation must go on in a later cycle. */
    bool execute(MinorOperation &op);
    bool executeAccess(MinorOperation &op);
    /** The load/store queue has translated an access and sent it on. */
    void accept(MinorOperation &op, MinorStages::Transfer &transfer);
    void finish(MinorOperation &op);
    bool takeFault(MinorOperation &op);

    /** Whether a load may go ahead now. */
    bool admit(const MinorOperation &load, Addr paddr);
    /** Whether the current operation is all that is left. */
    bool alone() const { return window.size() == 1 && stores.empty(); }
    std::string name() const { return stages.cpu.name(); }

    MinorStages &stages;
    const unsigned width;
    const model::Cycle storeCycles, vectorStoreCycles;
    const model::CheckCosts costs;
    model::CheckSlots slots;
    model::ReadPorts ports;

    L1Port l1;
    MinorStores stores;
    MinorResults results;
    MinorWindow window;
    MinorLineReader lineReader;

    /** The operation that is executing. Nothing issues until it has. */
    struct Current
    {
        MinorOperation *op = nullptr;
        Fault fault;
        /** Its access was refused in this cycle. */
        bool held = false;
        bool lostForward = false, waitedForSlot = false;
    } current;

    model::Tag lastTag{};
    model::Cycle lastCycle = 0;
    /** The latest cycle for which a result is known to be due. */
    model::Cycle busyUntil = 0;
};

} // namespace gem5::mte
