#pragma once

#include <deque>

#include "cpu/minor/minor_stores.hh"
#include "model/checks/access_rates.hh"
#include "model/checks/store_check.hh"
#include "model/checks/tag_op_rates.hh"

namespace gem5::mte
{

/**
 * The operations that have issued and not committed. They have had their
 * effects, so commit is a matter of time alone: it frees their entries, and is
 * where the policies that work in program order hold them up.
 */
class MinorWindow
{
  public:
    MinorWindow(MinorStages &stages, MinorStores &stores, MteSystem &mte);

    bool hasRoomFor(const MinorStages::Inst &inst) const;
    std::size_t size() const { return operations.size(); }

    /** The result stays where it is until it leaves. */
    MinorOperation &add(const MinorStages::Inst &inst);
    /** The youngest has faulted, and will not commit. */
    void dropYoungest();

    /** @return False if it can do no more until memory answers. */
    bool commit();

    bool checksBeforeCommit(model::Reporting handling) const
    {
        return storeCheck.applies(handling);
    }

  private:
    /** When the policies let it commit. Ask once, in program order. */
    model::Cycle turnOf(const MinorOperation &op);
    std::string name() const { return stages.cpu.name(); }

    MinorStages &stages;
    MinorStores &stores;
    model::Profile &profile;
    const unsigned width, capacity, loadCapacity;
    model::StoreCheck storeCheck;
    model::TagOpRates tagOps;
    model::AccessRates rates;

    std::deque<MinorOperation> operations;
    unsigned loads = 0;
    /** When the oldest could have committed but for the policies, and may. */
    model::Cycle couldCommit = MinorOperation::Unknown;
    model::Cycle mayCommit = MinorOperation::Unknown;
};

} // namespace gem5::mte
