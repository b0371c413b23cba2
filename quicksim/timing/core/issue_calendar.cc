#include "quicksim/timing/core/issue_calendar.hh"

#include <algorithm>
#include <string>

namespace mtesim::quick
{

namespace
{

unsigned
pipeCount(const Settings &settings, const std::string &kind)
{
    return settings.count("core." + kind + "_pipes");
}

template <typename Units>
std::size_t
longestChain(const Settings &settings, const Units &units)
{
    std::size_t slowest = 0;
    for (const auto &unit : units)
        slowest = std::max<std::size_t>(slowest, unit.latency);
    slowest += settings.count("core.vector_load_cycles") +
               settings.count("core.vector_store_cycles");
    return (settings.count("core.rob_entries") + 2) * (slowest + 1);
}

} // namespace

IssueCalendar::Units
IssueCalendar::unitsOf(const Settings &settings)
{
    const auto cycles = [&](const char *key) -> std::uint16_t {
        return settings.count(key);
    };
    const std::uint16_t irg =
        settings.flag("mte.timing") ? cycles("tag_ops.irg_latency_cycles") : 1;
    const std::uint16_t load = cycles("l1d.latency_cycles");
    const std::uint16_t store = cycles("core.store_latency_cycles");
    Units units{{
        {Integer, false, 1},
        {Multiply, false, cycles("core.multiply_cycles")},
        {Multiply, true, cycles("core.divide_cycles")},
        {Vector, false, cycles("core.vector_cycles")},
        {Vector, false, cycles("core.vector_multiply_cycles")},
        {Vector, false, cycles("core.vector_fused_cycles")},
        {Vector, true, cycles("core.vector_divide_cycles")},
        {Integer, false, irg},
        {Load, false, load},
        {Load, false, load},
        {Store, false, store},
        {Store, false, store},
    }};
    for (Unit &unit : units)
        unit.claim = oneIn(unit.pipe) + oneIn(IssuedByte) +
                     (unit.pipe >= Load ? oneIn(MemoryByte) : 0);
    return units;
}

IssueCalendar::IssueCalendar(const Settings &settings)
    : IssueCalendar(settings, unitsOf(settings))
{}

IssueCalendar::IssueCalendar(const Settings &settings, const Units &units)
    : span(longestChain(settings, units)), units(units), table(span)
{
    const auto limit = [this](unsigned byte, unsigned most) {
        offsets += oneIn(byte) * (0x7f - most);
    };
    const unsigned loads = pipeCount(settings, "load"),
                   stores = pipeCount(settings, "store");
    const unsigned either = pipeCount(settings, "load_store");
    limit(Integer, pipeCount(settings, "int"));
    limit(Multiply, pipeCount(settings, "multiply"));
    limit(Vector, pipeCount(settings, "vector"));
    limit(Load, loads + either);
    limit(Store, stores + either);
    limit(MemoryByte, loads + stores + either);
    limit(IssuedByte, settings.count("core.issue_width"));
}

[[gnu::noinline]] Cycle
IssueCalendar::occupy(const Unit &unit, Cycle from)
{
    // A long queue of divisions need not be searched again for each one.
    Cycle &first_free = firstFree[unit.pipe];
    first_free = std::max(first_free, current + 1);
    while (!hasRoom(first_free, unit.claim))
        ++first_free;
    Cycle start = std::max(from, first_free);
    for (Cycle cycle = start; cycle < start + unit.latency; ++cycle) {
        if (!hasRoom(cycle, cycle == start ? unit.claim : oneIn(unit.pipe)))
            start = cycle + 1;
    }
    for (Cycle cycle = start + 1; cycle < start + unit.latency; ++cycle)
        table[cycle] += oneIn(unit.pipe);
    lastBooked = std::max(lastBooked, start + unit.latency);
    return start;
}

} // namespace mtesim::quick
