#include "cpu/o3/disambiguator.hh"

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
        Entry &entry = entryOf(*store);
        const bool pending = !store->isExecuted();
        if (pending && !entry.access && knowsAddress(*store)) {
            if (const auto made = plainStore(*store)->predictAccess(*store))
                entry.access = made->access;
        }
        if (entry.access) {
            const bool overlaps =
                access.kind == model::AccessKind::Load &&
                entry.access->writesData() &&
                model::Forwarding::overlaps(access, *entry.access);
            const bool early = overlaps && entry.forwardsFrom > issued;
            if (early)
                conflict = {store, true, entry.forwardsFrom};
            // A store that supplies the load hides all older ones.
            return early || model::Forwarding::supplies(*entry.access, access);
        }
        if (pending && violations.count({pcOf(load), pcOf(*store)}) > 0)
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
