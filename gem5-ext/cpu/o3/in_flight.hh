#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "cpu/o3/dyn_inst.hh"
#include "isa/core.hh"
#include "isa/tag_instructions.hh"
#include "model/tagstore/dram.hh"

namespace gem5::mte
{

/** What MTE adds to an instruction in the O3 pipeline. */
struct Tracked
{
    InstSeqNum seqNum = 0;
    /** For IRG, only `tagOp` is set. */
    model::Access access;
    model::Reporting handling = model::Reporting::None;
    model::Cycle executed = 0;

    /** From when a store's address hinders the loads that only alias it. */
    model::Cycle compared = 0;
    /** The lines and translations that it still needs, in order to commit. */
    unsigned awaited = 0;

    /** A store that must pass its check before it commits. */
    bool awaitsCheck = false;
    model::Cycle tagsArrived = 0;

    /** What an LDG read, which a tag store may yet prove wrong. */
    model::Tag loadedTag{};
    /** An IRG's place in its thread's random sequence. */
    std::uint64_t randomIndex = 0;

    /** Count one more thing as awaited. @return What to call when it comes. */
    model::Done await(const Clocked &clock)
    {
        ++awaited;
        return [this, &clock, seq_num = seqNum] {
            // After a squash, the record may be another instruction's.
            if (seqNum == seq_num) {
                --awaited;
                // The L1 spaces one cycle's responses a tick apart.
                tagsArrived = curTick() / clock.clockPeriod();
            }
        };
    }
};

/**
 * The tracked instructions: tag instructions, accesses to tagged pages, and
 * other accesses whose commit a policy may hold up.
 * A record shadows its instruction's load or store queue entry, and a squashed
 * one is simply overwritten.
 */
class InFlight
{
  public:
    InFlight(unsigned load_entries, unsigned store_entries)
        : loads(load_entries), stores(store_entries)
    {}

    /** Start a record for a load or a store. */
    Tracked &add(const o3::DynInst &inst)
    {
        youngest = std::max(youngest, inst.seqNum);
        return slotOf(inst) = Tracked{inst.seqNum};
    }

    /** Start one for an IRG, in program order. */
    void addIrg(const o3::DynInstPtr &inst, std::uint64_t randoms_retired)
    {
        while (!irgs.empty() && irgs.back().inst->isSquashed())
            irgs.pop_back();
        Tracked tracked{inst->seqNum};
        tracked.access.tagOp = model::TagOp::Irg;
        tracked.randomIndex = randoms_retired + irgs.size();
        irgs.push_back({inst, tracked});
        youngest = inst->seqNum;
    }

    void retireIrg() { irgs.pop_front(); }
    void clear() { irgs.clear(); }

    Tracked *find(const o3::DynInst &inst)
    {
        if (inst.seqNum > youngest)
            return nullptr;
        if (inst.isMemRef()) {
            Tracked &slot = slotOf(inst);
            return slot.seqNum == inst.seqNum ? &slot : nullptr;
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

    Tracked &slotOf(const o3::DynInst &inst)
    {
        return inst.isLoad()
                   ? loads[static_cast<std::size_t>(inst.lqIdx) % loads.size()]
                   : stores[static_cast<std::size_t>(inst.sqIdx) %
                            stores.size()];
    }

    std::vector<Tracked> loads, stores;
    std::deque<Irg> irgs;
    InstSeqNum youngest = 0;
};

} // namespace gem5::mte
