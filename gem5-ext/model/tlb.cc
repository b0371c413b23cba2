#include "model/tlb.hh"

#include <algorithm>
#include <utility>

namespace mtesim::model
{

namespace
{

constexpr unsigned DescriptorBytes = 8;
constexpr Addr PagesPerTable = PageBytes / DescriptorBytes;
constexpr unsigned WalkCacheEntries = 32;

/** @return Whether it was there already. */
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
    cache.after(secondCycles, [this] { lookUp(); });
}

void
Tlb::lookUp()
{
    Waiter waiter = std::move(arriving.front());
    arriving.pop_front();
    if (second.use(waiter.page))
        deliver(waiter);
    else
        awaitWalk(std::move(waiter));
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
        cache.read(upperDescriptor(page), L2Port::Reader::Walker,
                   [this, page] {
                       keep(walkCache, page / PagesPerTable);
                       readLeaf(page);
                   });
    }
}

void
Tlb::readLeaf(Addr page)
{
    cache.read(descriptor(page), L2Port::Reader::Walker,
               [this, page] { finishWalk(page); });
}

void
Tlb::finishWalk(Addr page)
{
    keep(second, page);
    // Those that are served may ask for more.
    const auto others = std::stable_partition(
        waiting.begin(), waiting.end(),
        [page](const Waiter &w) { return w.page != page; });
    const std::vector<Waiter> served(std::make_move_iterator(others),
                                     std::make_move_iterator(waiting.end()));
    waiting.erase(others, waiting.end());
    for (const Waiter &waiter : served)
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
