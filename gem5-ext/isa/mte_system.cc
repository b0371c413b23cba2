#include "isa/mte_system.hh"

#include <utility>

#include "compat/dram_statistics.hh"
#include "model/linux/features.hh"
#include "sim/core.hh"
#include "sim/sim_exit.hh"

namespace gem5::mte
{

MteSystem::MteSystem(const MteSystemParams &params)
    : SimObject(params), settings(params.settings),
      refinements(params.settings),
      hasSve(!params.booted_cpus && model::hasSve(settings)),
      runsM5opsNatively(params.native_m5ops), lender(params.lender),
      coreCounters(params.booted_cpus ? params.booted_cpus : model::MostCpus),
      profile(params.profile), warming(params.booted_cpus == 0),
      drams(params.drams)
{
    model::loadPlugins(settings);
    if (!params.booted_cpus)
        accounts = std::make_unique<model::ThreadAccounts>(
            coreCounters, counters, [] { return curTick(); });
    const auto publish = [this](const char *name, const char *meaning,
                                std::uint64_t &counter) {
        stats.push_back(std::make_unique<statistics::Value>(
            this, name, statistics::units::Count::get(), meaning));
        stats.back()->scalar(counter);
    };
    forEachCounter(counters, publish);
}

MteSystem::Context &
MteSystem::context(int cpu_id)
{
    fatal_if(cpu_id < 0, "Every MTE core needs a cpu_id.");
    if (static_cast<std::size_t>(cpu_id) >= contexts.size())
        contexts.resize(cpu_id + 1);
    return contexts[cpu_id];
}

void
MteSystem::startFollowing()
{
    _instructions = 0;
    markers.clear();
    warming = true;
}

void
MteSystem::mark(int cpu_id, model::Marker marker)
{
    if (watcher)
        return watcher->marked(cpu_id, marker);
    markers.push_back(static_cast<unsigned>(marker));
    // gem5's own words, by which its standard library knows the events.
    pause(marker == model::Marker::End ? "workend" : "workbegin");
}

std::vector<bool>
MteSystem::takeMarkers()
{
    std::vector<bool> begins;
    for (const unsigned hint : takeHints())
        begins.push_back(hint != static_cast<unsigned>(model::Marker::End));
    return begins;
}

std::vector<std::string>
MteSystem::takeThreads()
{
    return accounts ? accounts->take() : std::vector<std::string>();
}

void
MteSystem::settle()
{
    if (accounts)
        accounts->settle();
    counters.dram_activates = counters.dram_active_ns = 0;
    counters.dram_read_bursts = counters.dram_write_bursts = 0;
    for (const SimObject *dram : drams) {
        const DramStatistics commands(*dram);
        counters.dram_activates += commands.activates();
        counters.dram_read_bursts += commands.reads();
        counters.dram_write_bursts += commands.writes();
        counters.dram_active_ns +=
            commands.activeTicks() / sim_clock::as_int::ns;
    }
}

std::map<std::string, std::uint64_t>
MteSystem::counterValues()
{
    settle();
    std::map<std::string, std::uint64_t> values;
    forEachCounter(counters, [&](const char *name, const char *, auto value) {
        values[name] = value;
    });
    return values;
}

void
MteSystem::init()
{
    fatal_if(!_os, "%s needs an MteLinux, as its system's `workload`.",
             name());
}

void
MteSystem::preDumpStats()
{
    SimObject::preDumpStats();
    settle();
}

void
MteSystem::resetStats()
{
    SimObject::resetStats();
    takeThreads();
    counters = {};
    profile.take();
}

void
MteSystem::serialize(CheckpointOut &cp) const
{
    SERIALIZE_SCALAR(_instructions);
}

void
MteSystem::unserialize(CheckpointIn &cp)
{
    UNSERIALIZE_SCALAR(_instructions);
}

void
MteSystem::pause(const char *cause)
{
    exitSimLoop(cause);
}

} // namespace gem5::mte
