#include "quicksim/timing/mem/warming_queue.hh"

#include <utility>

namespace mtesim::quick
{

WarmingQueue::WarmingQueue(Context &context, Hierarchy &hierarchy)
    : clock(context.clock), hierarchy(hierarchy)
{
    context.beforeFramesChange = [this] { catchUp(); };
}

[[gnu::noinline]] void
WarmingQueue::add(unsigned core, const Access &access)
{
    if (!std::exchange(catchUpScheduled, true)) {
        clock.after(0, [this] {
            catchUpScheduled = false;
            catchUp();
        });
    }
    if (added - oldest == entries.size())
        warmOldest();
    Entry &entry = at(added++);
    entry.access = access;
    entry.core = core;
    entry.misses = hierarchy.expect(core, access.pieces[0].paddr);

    // By now the host has the sets of an earlier miss, which name its victims.
    if (const Entry &earlier = at(added - 1 - Lag / 2); earlier.misses)
        hierarchy.expectVictims(earlier.core, earlier.access.pieces[0].paddr);
}

[[gnu::noinline]] void
WarmingQueue::advance()
{
    while (!empty() && (added - oldest > Lag || !at(oldest).misses))
        warmOldest();
}

void
WarmingQueue::warmOldest()
{
    Entry &entry = at(oldest++);
    entry.misses = false;
    hierarchy.warm(entry.core, entry.access);
}

} // namespace mtesim::quick
