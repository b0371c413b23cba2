#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "compat/o3_pipeline.hh"
#include "isa/core.hh"
#include "isa/tag_instructions.hh"
#include "model/checks/checked_access.hh"

namespace gem5::mte
{

/** The state that MTE adds to an instruction in the O3 pipeline. */
struct Tracked : model::CheckedAccess
{
    /** From this cycle on, a store can block the loads that only alias it. */
    model::Cycle compared = 0;
    /** What a tag load read. An older tag store may yet change it. */
    model::LineTags loadedTags = 0;
    /** An IRG's place in its thread's random sequence. */
    std::uint64_t randomIndex = 0;

    /** The callback for a line or a translation that the access awaits. */
    model::Done onArrival(const Clocked &clock)
    {
        return [this, &clock, seq_num = seqNum] {
            // After a squash, the record may belong to another instruction.
            // Round down, since the L1 spaces a cycle's responses a tick
            // apart.
            if (seqNum == seq_num)
                noteArrival(curTick() / clock.clockPeriod());
        };
    }
};

/**
 * The tracked instructions: tag instructions, accesses to tagged pages, and
 * other accesses whose commit may be delayed. A record shadows its
 * instruction's LSQ entry, so the record of a squashed one is overwritten.
 */
class InFlight
{
  public:
    explicit InFlight(const O3Pipeline &pipeline)
        : pipeline(pipeline), loads(pipeline.loadEntries),
          stores(pipeline.storeEntries)
    {}

    /** Start a record for a load or a store. */
    Tracked &add(const o3::DynInst &inst, const model::CheckedAccess &access)
    {
        youngest = std::max(youngest, inst.seqNum);
        return recordOf(inst) = Tracked{access};
    }

    /** Start a record for an IRG. Call this in program order. */
    void addIrg(const o3::DynInstPtr &inst, std::uint64_t randoms_retired)
    {
        while (!irgs.empty() && irgs.back().inst->isSquashed())
            irgs.pop_back();
        Tracked tracked{{{}, inst->seqNum, inst->pcState().instAddr()}};
        tracked.access.tagOp = model::TagOp::Irg;
        tracked.randomIndex = randoms_retired + irgs.size();
        irgs.push_back({inst, tracked});
        youngest = inst->seqNum;
    }

    void retireIrg() { irgs.pop_front(); }
    void clear() { irgs.clear(); }

    /** Null if the instruction is not tracked. */
    Tracked *find(const o3::DynInst &inst)
    {
        if (inst.seqNum > youngest)
            return nullptr;
        if (inst.isMemRef()) {
            Tracked &record = recordOf(inst);
            return record.seqNum == inst.seqNum ? &record : nullptr;
        }
        if (inst.opClass() != IrgOp)
            return nullptr;
        for (Irg &irg : irgs) {
            if (irg.inst.get() == &inst)
                return &irg.tracked;
        }
        return nullptr;
    }

    /** Whether this instruction, or a younger one, may be tracked. */
    bool anyFrom(InstSeqNum seq_num) const { return youngest >= seq_num; }

  private:
    struct Irg
    {
        o3::DynInstPtr inst;
        Tracked tracked;
    };

    Tracked &recordOf(const o3::DynInst &inst)
    {
        return (inst.isLoad() ? loads : stores)[pipeline.entryOf(inst)];
    }

    const O3Pipeline &pipeline;
    std::vector<Tracked> loads, stores;
    std::deque<Irg> irgs;
    InstSeqNum youngest = 0;
};

} // namespace gem5::mte
