#pragma once

#include <optional>
#include <set>
#include <vector>

#include "compat/o3_pipeline.hh"
#include "isa/core.hh"
#include "isa/mte_system.hh"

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
 *
 * A store that overwrites an older one in the queue forwards as if it had
 * issued after the last load from that older store.
 */
class Disambiguator
{
  public:
    Disambiguator(const O3Pipeline &pipeline, const MteSystem &mte)
        : pipeline(pipeline), enabled(mte.refinements.storeAddresses),
          storeCycles(mte.settings.count("core.store_latency_cycles")),
          vectorCycles(mte.settings.count("core.vector_store_cycles")),
          entries(pipeline.storeEntries), sources(pipeline.loadEntries)
    {}

    /** An older store that a load must wait for, if `store` is not null. */
    struct Conflict
    {
        o3::DynInstPtr store;
        /** If false, the load waits only until the address is known. */
        bool overlaps = false;
    };

    /** A load is executing, and will either be held or call loadDone(). */
    void loadExecuting(const o3::DynInstPtr &load,
                       const model::Access &access);

    /** A load has its result in this cycle. */
    void loadDone(const o3::DynInst &load, model::Cycle cycle)
    {
        Entry *source = sources[pipeline.entryOf(load)];
        if (source && source->reader.get() == &load)
            source->readDone = cycle;
    }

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

    model::Cycle forwardsFrom(const o3::DynInst &store);

  private:
    /** Shadows a store's entry in the LSQ. */
    struct Entry
    {
        InstSeqNum seqNum = 0;
        std::optional<model::Access> access;
        /** A load has passed the store while its address was unknown. */
        bool passed = false;
        model::Cycle forwardsFrom = model::Never;
        /** The youngest load from the store, and when it has its result. */
        o3::DynInstPtr reader;
        model::Cycle readDone = 0;
        /** The store that this one overwrites, while that has its entry. */
        const Entry *overwritten = nullptr;
    };

    Entry &entryOf(const o3::DynInst &store);
    /** With the store's address in it, if that can be worked out. */
    Entry &addressedEntryOf(o3::DynInst &store);

    const O3Pipeline &pipeline;
    const bool enabled;
    const model::Cycle storeCycles, vectorCycles;
    std::vector<Entry> entries;
    /** For each entry of the load queue, the store that it last read. */
    std::vector<Entry *> sources;
    /** The PCs of each load and store that have caused a violation. */
    std::set<std::pair<Addr, Addr>> violations;
};

} // namespace gem5::mte
