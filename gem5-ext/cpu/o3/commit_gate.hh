#pragma once

#include <optional>

#include "cpu/o3/in_flight.hh"
#include "model/checks/access_rates.hh"
#include "model/checks/store_check.hh"
#include "model/checks/tag_op_rates.hh"

namespace gem5::mte
{

/**
 * The last thing that a tracked instruction passes before it commits.
 *
 * At the head of the reorder buffer, nothing older can still change a tag or
 * squash it. So this is where tags are compared, which makes faults precise
 * whatever order the accesses ran in, and where the policies that work in
 * program order say when it may go.
 */
class CommitGate
{
  public:
    CommitGate(o3::CPU &cpu, Core &core)
        : cpu(cpu), core(core),
          storeCheck(core.mte.settings, core.mte.counters),
          tagOps(core.mte.settings, core.mte.counters),
          rates(core.mte.settings)
    {}

    /** Call whenever the commit stage may be about to look at `head`. */
    void guard(o3::DynInst &head, const Tracked &tracked);

    bool checksBeforeCommit(model::Reporting handling) const
    {
        return storeCheck.applies(handling);
    }

    /** Whether every load, or every store, must be tracked to be paced. */
    bool pacesLoads() const { return rates.limitLoads(); }
    bool pacesStores() const { return rates.limitStores(); }

    /** A store has committed. It is null if it was not tracked. */
    void storeCommitted(const Tracked *tracked);

  private:
    /** When the head may commit, once that can be known. */
    std::optional<model::Cycle> schedule(const Tracked &tracked);
    Fault verdict(const Tracked &tracked) const;
    std::string name() const { return cpu.name(); }

    o3::CPU &cpu;
    Core &core;
    model::StoreCheck storeCheck;
    model::TagOpRates tagOps;
    model::AccessRates rates;

    /** The last instruction to have been ready to commit but for MTE. */
    struct Head
    {
        InstSeqNum seqNum = 0;
        model::Cycle couldCommit = 0;
        std::optional<model::Cycle> due;
    } current;
};

} // namespace gem5::mte
