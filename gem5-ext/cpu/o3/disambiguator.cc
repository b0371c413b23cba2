#include "cpu/o3/disambiguator.hh"

#include <algorithm>
#include <utility>

#include "isa/stock_instruction.hh"
#include "model/checks/forwarding.hh"

namespace gem5::mte
{

namespace
{

/** The table is emptied when it has so many pairs. */
constexpr std::size_t MostViolations = 1024;

/** Null for a store that only executing it can tell the address of. */
const StockInstruction *
plainStore(const o3::DynInst &inst)
{
    return inst.isStore() && !inst.isStoreConditional()
               ? dynamic_cast<const StockInstruction *>(inst.staticInst.get())
               : nullptr;
}

Addr
pcOf(const o3::DynInst &inst)
{
    return inst.pcState().instAddr();
}

} // namespace

Disambiguator::Entry &
Disambiguator::entryOf(const o3::DynInst &store)
{
    Entry &entry = entries[pipeline.entryOf(store)];
    if (entry.seqNum != store.seqNum)
        entry = {store.seqNum, {}};
    return entry;
}

Disambiguator::Entry &
Disambiguator::addressedEntryOf(o3::DynInst &store)
{
    Entry &entry = entryOf(store);
    if (!entry.access && !store.isExecuted() && knowsAddress(store)) {
        if (const auto made = plainStore(store)->predictAccess(store))
            entry.access = made->access;
    }
    return entry;
}

void
Disambiguator::loadExecuting(const o3::DynInstPtr &load,
                             const model::Access &access)
{
    if (!enabled || access.kind != model::AccessKind::Load)
        return;
    Entry *source = nullptr;
    O3Pipeline::searchOlderStores(*load, [&](const o3::DynInstPtr &store) {
        Entry &entry = addressedEntryOf(*store);
        if (!entry.access || !entry.access->writesData() ||
            !model::Forwarding::overlaps(source ? *source->access : access,
                                         *entry.access))
            return false;
        if (source) {
            source->overwritten = &entry;
            return true;
        }
        source = &entry;
        return source->overwritten != nullptr;
    });
    if (source && (!source->reader || source->reader->isSquashed() ||
                   source->reader->seqNum <= load->seqNum)) {
        source->reader = load;
        source->readDone = model::Never;
        // A load that passed an unknown address may turn out to read another.
        Entry *before =
            std::exchange(sources[pipeline.entryOf(*load)], source);
        if (before && before != source && before->reader == load)
            before->reader = nullptr;
    }
}

model::Cycle
Disambiguator::forwardsFrom(const o3::DynInst &store)
{
    const Entry &entry = entryOf(store);
    const Entry *older = entry.overwritten;
    if (!older || older->seqNum > entry.seqNum || !older->reader ||
        older->reader->isSquashed() || older->reader->seqNum > entry.seqNum)
        return entry.forwardsFrom;
    if (older->readDone == model::Never)
        return model::Never;
    return std::max(
        entry.forwardsFrom,
        older->readDone + storeCycles +
            (store.opClass() == enums::FloatMemWrite ? vectorCycles : 0));
}

bool
Disambiguator::knowsAddress(const o3::DynInst &inst) const
{
    const StockInstruction *store = plainStore(inst);
    for (int i = 0; store && i < store->numSrcRegs(); ++i) {
        if (store->isAddressSource(i) && !pipeline.sourceReady(inst, i))
            return false;
    }
    return store != nullptr;
}

Disambiguator::Conflict
Disambiguator::conflictOf(const o3::DynInst &load, const model::Access &access,
                          model::Cycle issued)
{
    Conflict conflict;
    if (!enabled)
        return conflict;
    O3Pipeline::searchOlderStores(load, [&](const o3::DynInstPtr &store) {
        Entry &entry = addressedEntryOf(*store);
        if (entry.access) {
            const bool overlaps =
                access.kind == model::AccessKind::Load &&
                entry.access->writesData() &&
                model::Forwarding::overlaps(access, *entry.access);
            const bool early = overlaps && forwardsFrom(*store) > issued;
            if (early)
                conflict = {store, true};
            // A store that supplies the load hides all older ones.
            return early || model::Forwarding::supplies(*entry.access, access);
        }
        if (!store->isExecuted() &&
            violations.count({pcOf(load), pcOf(*store)}) > 0)
            conflict = {store, false};
        else
            entry.passed = true;
        return bool(conflict.store);
    });
    return conflict;
}

void
Disambiguator::storeExecuting(const o3::DynInst &store,
                              const model::Access &access)
{
    entryOf(store).access = access;
    if (access.writesData())
        learnViolation(store, access);
}

void
Disambiguator::learnViolation(const o3::DynInst &store,
                              const model::Access &access)
{
    if (!entryOf(store).passed)
        return;
    const Addr start = access.pointer.address();
    O3Pipeline::anyYoungerLoad(store, [&](const o3::DynInst &load) {
        if (!O3Pipeline::hasRead(load, start, access.size))
            return false;
        if (violations.size() == MostViolations)
            violations.clear();
        violations.insert({pcOf(load), pcOf(store)});
        return true;
    });
}

} // namespace gem5::mte
