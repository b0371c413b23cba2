#include "isa/mte_system.hh"

#include <utility>

#include "sim/sim_exit.hh"

namespace gem5::mte
{

MteSystem::MteSystem(const MteSystemParams &params)
    : SimObject(params), settings(params.settings),
      refinements(params.settings), coreCounters(params.booted_cpus),
      profile(params.profile), warming(params.booted_cpus == 0)
{
    model::loadPlugins(settings);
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
MteSystem::mark(bool begins)
{
    markers.push_back(begins);
    pause();
}

std::vector<bool>
MteSystem::takeMarkers()
{
    return std::exchange(markers, {});
}

std::map<std::string, std::uint64_t>
MteSystem::counterValues() const
{
    std::map<std::string, std::uint64_t> values;
    forEachCounter(counters, [&](const char *name, const char *, auto value) {
        values[name] = value;
    });
    return values;
}

void
MteSystem::resetStats()
{
    SimObject::resetStats();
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
MteSystem::pause()
{
    exitSimLoop("region boundary");
}

} // namespace gem5::mte
