#pragma once

#include <deque>

#include "cpu/minor/minor_stores.hh"

namespace gem5::mte
{

/**
 * The operations that have issued and not committed, in program order. They
 * have already executed, so commit only frees their entries, when CheckUnit
 * allows it.
 */
class MinorWindow
{
  public:
    MinorWindow(MinorStages &stages, MinorStores &stores,
                model::CheckUnit &checks, MteSystem &mte);

    bool hasRoomFor(const MinorStages::Inst &inst) const;
    std::size_t size() const { return operations.size(); }

    /** The reference stays valid until the operation commits or is dropped. */
    MinorOperation &add(const MinorStages::Inst &inst);
    /** Remove the youngest operation, which has faulted. */
    void dropYoungest();

    /** @return False if nothing more can commit until memory answers. */
    bool commit();

  private:
    MinorStages &stages;
    MinorStores &stores;
    model::CheckUnit &checks;
    MteSystem &mte;
    const unsigned width, capacity, loadCapacity;

    std::deque<MinorOperation> operations;
    unsigned loads = 0;
};

} // namespace gem5::mte
