#pragma once

#include <vector>

#include "cpu/l1_port.hh"
#include "cpu/o3/commit_gate.hh"
#include "cpu/o3/early_loads.hh"
#include "cpu/o3/in_flight.hh"
#include "cpu/o3/load_gate.hh"
#include "cpu/o3/tag_reader.hh"
#include "model/checks/check_costs.hh"
#include "params/MteO3CPU.hh"

namespace gem5::mte
{

/**
 * MTE in gem5's O3 pipeline: follows tagged accesses from dispatch to commit,
 * and applies the model's policies to them. It follows any other access only
 * if a policy may hold it up. While it follows none, it schedules no event.
 */
class O3Core : public Core
{
  public:
    /** The parts of the pipeline that it watches. */
    struct Pipeline
    {
        o3::CPU &cpu;
        o3::ROB &rob;
        const o3::Scoreboard &scoreboard;
        o3::InstructionQueue &issueQueue;
        Port &queuePort;
    };

    O3Core(const MteO3CPUParams &params, const Pipeline &pipeline);

    Fault access(ExecContext &xc, PendingAccess &pending) override;
    model::Tag loadedTag(ExecContext &xc) override;
    std::uint64_t entropy(ExecContext &xc) override;
    bool takesStoreFences() const override { return true; }

    void dispatched(const o3::DynInstPtr &inst);
    void committed(const o3::DynInstPtr &inst);
    /** The reorder buffer has a new head. */
    void guardHead();
    void switchOut();

    Port &dataPort() { return l1; }

  private:
    Fault load(const o3::DynInstPtr &inst, PendingAccess &pending);
    Fault store(const o3::DynInstPtr &inst, PendingAccess &pending);
    Tracked &trackStore(const o3::DynInstPtr &inst,
                        const model::Access &access);
    Tracked &trackLoad(const o3::DynInst &inst, const model::Access &access,
                       model::Reporting handling);
    /** Have the store after a StoreFence wait for those before it. */
    void applyFence(const o3::DynInstPtr &inst);
    Tracked &trackedFor(ExecContext &xc);

    /** Runs just before the CPU's own tick. */
    void tick();
    void tickNextCycle();

    /**
     * O3 learns a store's address only when its data is ready too. Real cores
     * do not wait, and it matters to when the check can start.
     */
    void findStoreAddresses();
    /** @return False if the store's address sources are not yet ready. */
    bool findAddress(const o3::DynInstPtr &inst);

    const Pipeline pipeline;
    const model::CheckCosts costs;
    /** From a load's issue until it reads the L1, as a check must too. */
    const model::Cycle pipeCycles;
    model::CheckSlots slots;
    model::ReadPorts ports;

    InFlight inFlight;
    L1Port l1;
    TagReader tagReader;
    LoadGate loadGate;
    CommitGate commitGate;
    EarlyLoads earlyLoads;

    std::vector<o3::DynInstPtr> storesWithoutAddress;
    /** The youngest tracked store to have committed, until it drains. */
    o3::DynInstPtr drainingStore;
    /** A StoreFence has committed, and no store since. */
    bool fenced = false;
    EventFunctionWrapper tickEvent;
};

} // namespace gem5::mte
