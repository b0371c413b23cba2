#include "cpu/minor/minor_stores.hh"

#include <algorithm>
#include <utility>

#include "isa/debug_flags.hh"

namespace gem5::mte
{

namespace
{

bool
shareLine(const model::Access &a, const model::Access &b)
{
    for (const model::Piece &x : a.pieces) {
        for (const model::Piece &y : b.pieces) {
            if (x.size && y.size &&
                model::lineOf(x.paddr) == model::lineOf(y.paddr))
                return true;
        }
    }
    return false;
}

bool
split(const model::Access &access)
{
    return access.pieces[1].size != 0;
}

bool
crossesPage(const model::Access &access)
{
    return split(access) && (access.pieces[0].paddr + access.pieces[0].size) %
                                    model::PageBytes ==
                                0;
}

/**
 * Minor's store buffer takes an access to be one range of physical addresses,
 * and keeps a split store whole after a younger one has replaced half of it.
 */
bool
wouldMisforward(const model::Access &store, const model::Access &load)
{
    return crossesPage(store) || crossesPage(load) ||
           (split(store) && shareLine(store, load));
}

} // namespace

MinorStores::MinorStores(MinorStages &stages, const model::Settings &settings)
    : stages(stages), forwarding(settings),
      capacity(settings.count("core.store_queue")),
      writePorts(settings.count("core.store_pipes") +
                 settings.count("core.load_store_pipes")),
      barrierCycles(settings.count("core.store_barrier_cycles"))
{}

void
MinorStores::add(const MinorOperation &store)
{
    entries.push_back({store.seqNum(), store.access.value_or(model::Access{}),
                       store.handling, store.done,
                       std::exchange(fenced, false), store.awaitsCheck});
    ++uncommitted;
}

bool
MinorStores::written(const Entry &entry) const
{
    const auto &slots = stages.lsq.storeBuffer.slots;
    return std::none_of(slots.begin(), slots.end(), [&](const auto *store) {
        return store->inst->id.execSeqNum == entry.seqNum;
    });
}

bool
MinorStores::drain()
{
    const model::Cycle now = stages.cpu.curCycle();
    for (; !empty() && written(entries.front()); entries.pop_front())
        lastFreed = now;

    auto &buffer = stages.lsq.storeBuffer;
    for (unsigned port = 0; port < writePorts; ++port) {
        const unsigned unsent = buffer.numUnissuedStores();
        if (unsent <= uncommitted)
            return port > 0;
        const std::size_t index = entries.size() - unsent;
        if (entries[index].ordered &&
            (index > 0 || now < lastFreed + barrierCycles))
            break;
        buffer.step();
    }
    return true;
}

MinorStores::Wait
MinorStores::hinder(const MinorOperation &load) const
{
    using model::Forwarding;
    if (!load.access)
        return Wait::None;
    const model::Access &access = *load.access;
    if (std::any_of(entries.begin(), entries.end(), [&](const Entry &store) {
            return wouldMisforward(store.access, access) && !written(store);
        }))
        return Wait::ForData;

    for (auto store = entries.rbegin(); store != entries.rend(); ++store) {
        const model::ForwardingBlock block =
            store->access.onTaggedPage() || store->access.tagOp
                ? forwarding.judge({access, load.handling},
                                   {store->access, store->handling})
                : model::ForwardingBlock::None;
        const bool hasData = store->done <= stages.cpu.curCycle();
        if (block != model::ForwardingBlock::None &&
            (lastsUntilDrained(block) || !hasData) && !written(*store)) {
            DPRINTF(MteForwarding, "[sn:%d] Load waits for [sn:%d], %s\n",
                    load.seqNum(), store->seqNum, nameOf(block));
            return Wait::ForTags;
        }
        if (access.kind == model::AccessKind::Load &&
            Forwarding::overlaps(access, store->access) &&
            store->access.writesData() && !written(*store)) {
            const bool forwards =
                forwarding.enabled() &&
                Forwarding::supplies(store->access, access) && hasData;
            return forwards ? Wait::None : Wait::ForData;
        }
    }
    return Wait::None;
}

bool
MinorStores::leavesLineTo(const MinorOperation &load) const
{
    if (!load.access || !forwarding.readsLine(load.handling))
        return false;
    const auto supplier = std::find_if(
        entries.rbegin(), entries.rend(), [&](const Entry &store) {
            return model::Forwarding::supplies(store.access, *load.access);
        });
    // A store that is checked brings the line, and commits first.
    return supplier == entries.rend() || !supplier->awaitsCheck;
}

} // namespace gem5::mte
