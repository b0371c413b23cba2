#pragma once

#include <optional>
#include <set>
#include <vector>

#include "compat/o3_pipeline.hh"
#include "isa/core.hh"

namespace gem5::mte
{

/**
 * Memory disambiguation by address, in place of O3's store sets.
 *
 * O3 knows a store's address only once the data is ready too. So a load that
 * sometimes reads a store's data is made to wait for every instance of that
 * store, which can make an in-place loop several times too slow. Here a load
 * waits only for a store that it overlaps. It passes a store whose address is
 * unknown, unless that pair of instructions has caused a violation before.
 */
class Disambiguator
{
  public:
    Disambiguator(const O3Pipeline &pipeline, bool enabled)
        : pipeline(pipeline), enabled(enabled), entries(pipeline.storeEntries)
    {}

    /** An older store that a load must wait for, if `store` is not null. */
    struct Conflict
    {
        o3::DynInstPtr store;
        /** If false, the load waits only until the address is known. */
        bool overlaps = false;
        model::Cycle forwardsFrom = model::Never;
    };

    /** The conflict, if any, of a load that issued in cycle `issued`. */
    Conflict conflictOf(const o3::DynInst &load, const model::Access &access,
                        model::Cycle issued);

    /** Whether a store's address can be worked out before it executes. */
    bool knowsAddress(const o3::DynInst &store) const;

    void storeExecuting(const o3::DynInst &store, const model::Access &access);

    /** Make the first load that has passed this access wait in future. */
    void learnViolation(const o3::DynInst &store, const model::Access &access);

    /** A store has its data and its translation, so can forward. */
    void storeReady(const o3::DynInst &store, model::Cycle now)
    {
        entryOf(store).forwardsFrom = now;
    }

    model::Cycle forwardsFrom(const o3::DynInst &store)
    {
        return entryOf(store).forwardsFrom;
    }

  private:
    /** Shadows a store's entry in the LSQ. */
    struct Entry
    {
        InstSeqNum seqNum = 0;
        std::optional<model::Access> access;
        /** A load has passed the store while its address was unknown. */
        bool passed = false;
        model::Cycle forwardsFrom = model::Never;
    };

    Entry &entryOf(const o3::DynInst &store);

    const O3Pipeline &pipeline;
    const bool enabled;
    std::vector<Entry> entries;
    /** The PCs of each load and store that have caused a violation. */
    std::set<std::pair<Addr, Addr>> violations;
};

} // namespace gem5::mte
