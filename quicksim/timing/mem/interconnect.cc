#include "quicksim/timing/mem/interconnect.hh"

#include <algorithm>
#include <utility>

namespace mtesim::quick
{

using Holding = Cache::Holding;

void
Interconnect::attach(unsigned core, Cache &cache)
{
    caches.emplace_back(core, &cache);
    cache.sharedWithOthers = [this](const Request &request) {
        return heldByOthers(request) != Holding::Nothing;
    };
}

Holding
Interconnect::heldByOthers(const Request &request) const
{
    Holding most = Holding::Nothing;
    for (const auto &[core, cache] : caches) {
        if (core != request.core)
            most = std::max(most, cache->holding(request.paddr));
    }
    return most;
}

bool
Interconnect::involvesOthers(const Request &request) const
{
    return heldByOthers(request) >=
           (request.write ? Holding::Clean : Holding::Dirty);
}

void
Interconnect::fetch(const Request &request, Done done)
{
    auto &queue = turns[lineOf(request.paddr)];
    queue.push_back({request, std::move(done)});
    if (queue.size() == 1)
        start(lineOf(request.paddr));
}

void
Interconnect::start(Addr line)
{
    const Request &request = turns.at(line).front().request;
    const auto finished = [this, line] { finish(line); };
    if (!involvesOthers(request))
        return shared.fetch(request, finished);
    snoop(request);
    clock.after(snoopCycles, finished);
}

void
Interconnect::finish(Addr line)
{
    // Another core may have written the line during this request.
    auto &queue = turns.at(line);
    snoop(queue.front().request);
    queue.front().done();
    queue.pop_front();
    if (queue.empty())
        turns.erase(line);
    else
        start(line);
}

void
Interconnect::warm(const Request &request)
{
    if (!involvesOthers(request))
        shared.warm(request);
    snoop(request);
}

void
Interconnect::snoop(const Request &request)
{
    bool dirty = false;
    for (const auto &[core, cache] : caches) {
        if (core != request.core)
            dirty |= cache->clean(request.paddr, request.write);
    }
    if (dirty && !request.write)
        shared.writeBack(lineOf(request.paddr));
}

} // namespace mtesim::quick
