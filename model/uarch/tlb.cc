#include "model/uarch/tlb.hh"

#include <algorithm>
#include <utility>

namespace mtesim::model
{

namespace
{

constexpr unsigned DescriptorBytes = 8;
constexpr Addr PagesPerTable = PageBytes / DescriptorBytes;
constexpr unsigned WalkCacheEntries = 32;

/** Use a key, or insert it. @return Whether it was present. */
bool
keep(LruTable &table, Addr key)
{
    if (table.use(key))
        return true;
    table.insert(key);
    return false;
}

bool
keep(LruSets &sets, Addr key)
{
    if (sets.use(key))
        return true;
    sets.insert({key, false, false});
    return false;
}

} // namespace

Tlb::Tlb(const Settings &settings, L2Port &cache, Tables tables)
    : cache(cache), tables(tables), timed(settings.flag("tlb.timing")),
      secondCycles(settings.count("tlb.l2_cycles")),
      walkCycles(settings.count("tlb.walk_cycles")),
      idleWalkers(settings.count("tlb.walkers")),
      first{LruTable(settings.count("tlb.instruction_entries")),
            LruTable(settings.count("tlb.data_entries"))},
      second(settings.count("tlb.l2_entries"), settings.count("tlb.l2_ways")),
      walkCache(WalkCacheEntries)
{}

Addr
Tlb::descriptor(Addr index) const
{
    return tables.base + index * DescriptorBytes % tables.bytes;
}

Addr
Tlb::upperDescriptor(Addr page) const
{
    return descriptor(tables.bytes / DescriptorBytes / 2 +
                      page / PagesPerTable);
}

void
Tlb::miss(Side side, Addr vaddr, Done done)
{
    arriving.push_back({vaddr / PageBytes, side, std::move(done)});
    if (!std::exchange(lookingUp, true))
        cache.after(secondCycles, [this] { lookUp(); });
}

void
Tlb::lookUp()
{
    const Addr page = arriving.front().page;
    const bool found = second.use(page);
    for (Waiter &waiter : takeFrom(arriving, page)) {
        if (found)
            deliver(waiter);
        else
            awaitWalk(std::move(waiter));
    }
    lookingUp = !arriving.empty();
    if (lookingUp)
        cache.after(secondCycles, [this] { lookUp(); });
}

std::vector<Tlb::Waiter> &
Tlb::takeFrom(std::vector<Waiter> &waiters, Addr page)
{
    taken.clear();
    auto kept = waiters.begin();
    for (Waiter &waiter : waiters) {
        if (waiter.page == page) {
            taken.push_back(std::move(waiter));
            continue;
        }
        if (!taken.empty()) {
            kept->page = waiter.page;
            kept->side = waiter.side;
            kept->done.swap(waiter.done);
        }
        ++kept;
    }
    waiters.erase(kept, waiters.end());
    return taken;
}

void
Tlb::prefetch(Addr vaddr, Done done)
{
    if (!timed || second.use(vaddr / PageBytes))
        done();
    else
        awaitWalk({vaddr / PageBytes, Neither, std::move(done)});
}

void
Tlb::awaitWalk(Waiter waiter)
{
    if (std::none_of(waiting.begin(), waiting.end(),
                     [&](const Waiter &w) { return w.page == waiter.page; }))
        unwalked.push_back(waiter.page);
    waiting.push_back(std::move(waiter));
    startWalks();
}

void
Tlb::startWalks()
{
    for (; idleWalkers > 0 && !unwalked.empty(); unwalked.pop_front()) {
        --idleWalkers;
        const Addr page = unwalked.front();
        if (walkCache.use(page / PagesPerTable)) {
            readLeaf(page);
            continue;
        }
        cache.read(upperDescriptor(page), L2Port::Walker, [this, page] {
            keep(walkCache, page / PagesPerTable);
            readLeaf(page);
        });
    }
}

void
Tlb::readLeaf(Addr page)
{
    cache.read(descriptor(page), L2Port::Walker, [this, page] {
        cache.after(walkCycles, [this, page] { finishWalk(page); });
    });
}

void
Tlb::finishWalk(Addr page)
{
    keep(second, page);
    for (const Waiter &waiter : takeFrom(waiting, page))
        deliver(waiter);
    ++idleWalkers;
    startWalks();
}

void
Tlb::deliver(const Waiter &waiter)
{
    if (waiter.side != Neither)
        keep(first[waiter.side], waiter.page);
    waiter.done();
}

void
Tlb::warmMiss(Side side, Addr page)
{
    first[side].insert(page);
    if (keep(second, page))
        return;
    if (!keep(walkCache, page / PagesPerTable))
        cache.warm(upperDescriptor(page));
    cache.warm(descriptor(page));
}

} // namespace mtesim::model
