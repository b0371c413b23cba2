#include "cpu/minor/minor_stores.hh"

#include <algorithm>
#include <utility>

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
    : stages(stages), capacity(settings.count("core.store_queue")),
      writePorts(settings.count("core.store_pipes") +
                 settings.count("core.load_store_pipes")),
      barrierCycles(settings.count("core.store_barrier_cycles"))
{}

void
MinorStores::add(const MinorOperation &store)
{
    entries.push_back({store, store.done, std::exchange(fenced, false)});
    ++uncommitted;
}

bool
MinorStores::drain()
{
    const model::Cycle now = stages.cpu.curCycle();
    for (; !empty() && written(entries.front()); entries.pop_front())
        lastFreed = now;

    for (unsigned port = 0; port < writePorts; ++port) {
        const unsigned unsent = stages.queue.unsentStores();
        if (unsent <= uncommitted)
            return port > 0;
        const std::size_t index = entries.size() - unsent;
        if (entries[index].ordered &&
            (index > 0 || now < lastFreed + barrierCycles))
            break;
        stages.queue.sendOneStore();
    }
    return true;
}

bool
MinorStores::wouldMisforwardTo(const model::Access &load) const
{
    return std::any_of(entries.begin(), entries.end(),
                       [&](const Entry &entry) {
                           return wouldMisforward(entry.store.access, load) &&
                                  !written(entry);
                       });
}

} // namespace gem5::mte
