#include "quicksim/mem/tlb.hh"

#include <algorithm>
#include <utility>

namespace mtesim::quick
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

Tlb::Tlb(const Settings &settings, Clock &clock, Level &cache, Tables tables,
         unsigned core)
    : clock(clock), cache(cache), tables(tables), core(core),
      timed(settings.flag("tlb.timing")),
      secondCycles(settings.count("tlb.l2_cycles")),
      idleWalkers(settings.count("tlb.walkers")),
      first{LruTable(settings.count("tlb.instruction_entries")),
            LruTable(settings.count("tlb.data_entries"))},
      second(settings.count("tlb.l2_entries"), settings.count("tlb.l2_ways")),
      walkCache(WalkCacheEntries)
{}

Request
Tlb::descriptor(Addr index) const
{
    return {tables.base + index * DescriptorBytes % tables.bytes, 0, core};
}

Request
Tlb::upperDescriptor(Addr page) const
{
    return descriptor(tables.bytes / DescriptorBytes / 2 +
                      page / PagesPerTable);
}

void
Tlb::miss(Side side, Addr vaddr, Done done)
{
    arriving.push_back({vaddr / PageBytes, side, std::move(done)});
    clock.after(secondCycles, [this] { lookUp(); });
}

void
Tlb::lookUp()
{
    Waiter waiter = std::move(arriving.front());
    arriving.pop_front();
    if (second.use(waiter.page))
        return deliver(waiter);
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
        cache.fetch(upperDescriptor(page), [this, page] {
            keep(walkCache, page / PagesPerTable);
            readLeaf(page);
        });
    }
}

void
Tlb::readLeaf(Addr page)
{
    cache.fetch(descriptor(page), [this, page] { finishWalk(page); });
}

void
Tlb::finishWalk(Addr page)
{
    keep(second, page);
    const auto served = [page](const Waiter &w) { return w.page == page; };
    for (const Waiter &waiter : waiting) {
        if (served(waiter))
            deliver(waiter);
    }
    waiting.erase(std::remove_if(waiting.begin(), waiting.end(), served),
                  waiting.end());
    ++idleWalkers;
    startWalks();
}

void
Tlb::deliver(const Waiter &waiter)
{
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

} // namespace mtesim::quick
