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

/** A key has a page number, an ASID above that, and then its page's size. */
constexpr Addr AllPages = TlbInvalidation::AllPages;
constexpr unsigned AsidShift = 44, SizeShift = 60;
/** The log2 of the 4 KiB pages in an entry of each size. */
constexpr std::array<unsigned, 4> PagesShift{0, 4, 9, 13};

bool
isCovered(Addr key, const TlbInvalidation &what)
{
    const unsigned shift = PagesShift[key >> SizeShift];
    const Addr page = key % AllPages << shift;
    const bool global = Pointer(page * PageBytes).isUpper();
    const auto asid = static_cast<std::uint16_t>(key >> AsidShift);
    if (what.asid && (global ? what.pages == AllPages : asid != *what.asid))
        return false;
    return page < what.firstPage + what.pages &&
           what.firstPage < page + (Addr{1} << shift);
}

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

void
Tlb::switchTo(const GuestRam &memory, const PageTables &registers)
{
    ram = memory;
    guestTables = registers;
    spaces[0] = Addr{registers.asid()} << AsidShift;
}

std::optional<Addr>
Tlb::peek(Addr vaddr) const
{
    const Walk walk = guestTables.walk(ram, Pointer(vaddr));
    return walk.reachesRam ? std::optional(walk.paddr) : std::nullopt;
}

void
Tlb::invalidate(const TlbInvalidation &what)
{
    const auto covered = [&](Addr key) { return isCovered(key, what); };
    for (LruTable &table : first)
        table.eraseIf(covered);
    second.eraseIf(covered);
    if (what.pages == AllPages)
        walkCache.eraseIf(
            [&](Addr table) { return covered(table * PagesPerTable); });
}

Addr
Tlb::flatDescriptor(Addr index) const
{
    return tables.base + index * DescriptorBytes % tables.bytes;
}

Tlb::Path
Tlb::pathOf(Addr page) const
{
    if (!ram.host) {
        const Addr first_upper = tables.bytes / DescriptorBytes / 2;
        return {page, flatDescriptor(first_upper + page / PagesPerTable),
                flatDescriptor(page)};
    }
    const Addr number = page % AllPages;
    const Walk walk = guestTables.walk(ram, Pointer(number * PageBytes));
    Addr size = PagesShift.size() - 1;
    while (Addr{PageBytes} << PagesShift[size] > Addr{1} << walk.shift)
        --size;
    return {size << SizeShift | (page - number) | number >> PagesShift[size],
            walk.upper, walk.leaf};
}

Addr
Tlb::keyOf(Addr page) const
{
    return ram.host ? pathOf(page).key : page;
}

void
Tlb::miss(Side side, Addr vaddr, Done done)
{
    arriving.push_back({pageOf(vaddr), side, std::move(done)});
    if (!std::exchange(lookingUp, true))
        cache.after(secondCycles, [this] { lookUp(); });
}

void
Tlb::lookUp()
{
    const Addr page = arriving.front().page;
    const bool found = second.use(keyOf(page));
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
    if (!timed || second.use(keyOf(pageOf(vaddr))))
        done();
    else
        awaitWalk({pageOf(vaddr), Neither, std::move(done)});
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
        cache.read(pathOf(page).upper, L2Port::Walker, [this, page] {
            keep(walkCache, page / PagesPerTable);
            readLeaf(page);
        });
    }
}

void
Tlb::readLeaf(Addr page)
{
    cache.read(pathOf(page).leaf, L2Port::Walker, [this, page] {
        cache.after(walkCycles, [this, page] { finishWalk(page); });
    });
}

void
Tlb::finishWalk(Addr page)
{
    keep(second, keyOf(page));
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
    const Path path = pathOf(page);
    if (keep(second, path.key))
        return;
    if (!keep(walkCache, page / PagesPerTable))
        cache.warm(path.upper);
    cache.warm(path.leaf);
}

} // namespace mtesim::model
