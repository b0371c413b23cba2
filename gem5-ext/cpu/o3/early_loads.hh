#pragma once

#include <deque>

#include "compat/o3_pipeline.hh"
#include "isa/mte_system.hh"
#include "model/checks/forwarding.hh"

namespace gem5::mte
{

/**
 * O3 searches the store queue at the end of a load's pipeline, so a load can
 * issue before the store that feeds it and still be forwarded. A loop then
 * runs faster than its dependences allow, until a small delay causes a
 * violation and the store sets learn them. That slowdown would be blamed on
 * the delay. So this class trains the store sets on the first load that issues
 * too early. It has nothing to do while Disambiguator replaces them.
 */
class EarlyLoads
{
  public:
    EarlyLoads(const O3Pipeline &pipeline, const MteSystem &mte)
        : pipeline(pipeline), enabled(mte.refinements.earlyLoads &&
                                      !mte.refinements.storeAddresses),
          pipelineCycles(mte.settings.count("l1d.latency_cycles") - 1),
          vectorCycles(mte.settings.count("core.vector_load_cycles"))
    {}

    void executing(const o3::DynInstPtr &inst, const model::Access &access)
    {
        if (!enabled)
            return;
        const model::Cycle now = pipeline.cpu.curCycle();
        while (!recent.empty() &&
               recent.front().executed + pipelineCycles + vectorCycles <= now)
            recent.pop_front();
        if (!inst->isLoad()) {
            recent.push_back({inst, access, now});
            return;
        }
        const model::Cycle issued =
            now - pipelineCycles - (access.vectorData ? vectorCycles : 0);
        for (const Store &store : recent) {
            if (store.executed > issued && store.inst->seqNum < inst->seqNum &&
                !store.inst->isSquashed() &&
                model::Forwarding::supplies(store.access, access))
                pipeline.trainDependence(store.inst, inst);
        }
    }

    void clear() { recent.clear(); }

  private:
    struct Store
    {
        o3::DynInstPtr inst;
        model::Access access;
        model::Cycle executed;
    };

    const O3Pipeline &pipeline;
    const bool enabled;
    /** From a load's issue to its search, and the extra for vector data. */
    const model::Cycle pipelineCycles, vectorCycles;
    /** The stores that executed within the length of a load's pipeline. */
    std::deque<Store> recent;
};

} // namespace gem5::mte
