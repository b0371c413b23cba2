#include "quicksim/replay/copy.hh"

#include <utility>

namespace mtesim::quick
{

namespace
{

/**
 * A core is fed in small steps, since to overfill its backlog would run the
 * other cores with nobody to feed them.
 */
constexpr unsigned WantedBacklog = 96, FeedStep = 8;

Cycle
faultCyclesOf(const Context &context)
{
    return context.settings.count("kernel.page_fault_cycles");
}

} // namespace

Tally
Tally::of(const model::Counters &counters)
{
    Tally tally;
    forEachCounter(counters, [&](const char *, const char *, auto value) {
        tally.counters.push_back(static_cast<double>(value));
    });
    return tally;
}

void
Tally::add(const Tally &other, double times)
{
    cycles += times * other.cycles;
    l2Misses += times * other.l2Misses;
    l3Misses += times * other.l3Misses;
    counters.resize(other.counters.size());
    for (std::size_t i = 0; i < counters.size(); ++i)
        counters[i] += times * other.counters[i];
}

Tally
Tally::since(const Tally &earlier) const
{
    Tally difference = *this;
    difference.add(earlier, -1);
    // A page fault's idle time may fall just after the moment of a tally.
    difference.cycles = std::max(difference.cycles, 0.0);
    return difference;
}

Copy::Copy(Context &context, Processor &processor, const DecodedCode &code,
           unsigned core)
    : core(core),
      playback(context, processor, code,
               {core, 1, model::MemoryShare(context.settings, core),
                faultCyclesOf(context)}),
      context(context), processor(processor),
      runAhead(2 * WantedBacklog + context.settings.count("core.rob_entries"))
{}

void
Copy::play(std::shared_ptr<const Window> next)
{
    window = std::move(next);
    misses.clear();
    repeated.reset();
    start();
}

void
Copy::rewind()
{
    repeated = 0;
    start();
}

void
Copy::start()
{
    started = context.clock.now();
    earlierFaults += std::exchange(at, {}).pageFaults;
    playback.mapPages(slice());
}

void
Copy::feed(std::uint32_t limit)
{
    for (; repeated && *repeated < misses.size() &&
           misses[*repeated].fed <= at.fed + runAhead;
         ++*repeated)
        processor.memory.repeat(core, misses[*repeated].miss);
    const Core &own = processor.core(core);
    while (at.fed < limit && own.backlog() < WantedBacklog)
        playback.feed(slice(), at, std::min(FeedStep, limit - at.fed));
}

void
Copy::note(Hierarchy::Miss miss)
{
    if (!repeated)
        misses.push_back({miss, at.fed});
    ++l2Misses;
    l3Misses += miss.inL3Too;
}

Tally
Copy::soFar() const
{
    Tally tally = Tally::of(context.countersOf(core));
    const Cycle idled =
        (earlierFaults + at.pageFaults) * faultCyclesOf(context);
    tally.cycles =
        static_cast<double>(context.clock.now()) - static_cast<double>(idled);
    tally.l2Misses = static_cast<double>(l2Misses);
    tally.l3Misses = static_cast<double>(l3Misses);
    return tally;
}

} // namespace mtesim::quick
