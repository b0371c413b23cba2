#pragma once

#include <deque>

#include "cpu/o3/cpu.hh"
#include "cpu/o3/dyn_inst.hh"
#include "isa/operating_system.hh"
#include "model/checks/forwarding.hh"

namespace gem5::mte
{

/**
 * O3 looks in the store queue at the end of a load's pipeline, so a load can
 * issue before the store that feeds it and still be forwarded to. A loop then
 * runs faster than its dependences allow, until any small delay makes the
 * predictor learn them, and that passes for the delay's own cost. This has the
 * predictor learn from the first such load.
 */
class EarlyLoads
{
  public:
    EarlyLoads(o3::CPU &cpu, o3::InstructionQueue &queue,
               const model::Settings &settings)
        : cpu(cpu), queue(queue), enabled(settings.flag("core.refinements")),
          pipelineCycles(settings.count("l1d.latency_cycles") - 1),
          vectorCycles(settings.count("core.vector_load_cycles"))
    {}

    void executing(const o3::DynInstPtr &inst, const model::Access &access)
    {
        if (!enabled)
            return;
        const model::Cycle now = cpu.curCycle();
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
                queue.violation(store.inst, inst);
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

    o3::CPU &cpu;
    o3::InstructionQueue &queue;
    const bool enabled;
    /** From a load's issue until it looks, and what vector data adds. */
    const model::Cycle pipelineCycles, vectorCycles;
    /** The stores that may have executed since a load which looks now issued.
     */
    std::deque<Store> recent;
};

} // namespace gem5::mte
