#include "quicksim/timing/context.hh"

#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "model/uarch/memory_share.hh"

namespace mtesim::quick
{

namespace
{

unsigned
coresWithCounters(const Settings &settings)
{
    const bool counts_together = settings.has("run.recording") &&
                                 !model::MemoryShare::isRateRun(settings);
    return settings.has("run.cpus") && !counts_together
               ? settings.count("run.cpus")
               : 0;
}

} // namespace

Context::Context(Settings given)
    : settings(std::move(given)), clock(settings.number("core.ghz")),
      trace(settings, clock), profile(settings.flag("run.profile")),
      coreCounters(coresWithCounters(settings)),
      booted(settings.has("run.kernel"))
{
    model::loadPlugins(settings);
}

CycleTrace::CycleTrace(const Settings &settings, const Clock &clock)
    : clock(clock)
{
    constexpr std::array Names{
        "MteCheck", "MteStoreCheck", "MteCheckSlots", "MteForwarding",
        "MtePorts", "MteTagOps",     "MteTagStore",   "MteLinux"};
    for (unsigned topic = 0; topic < Names.size(); ++topic) {
        if (settings.lists("run.debug_flags", Names[topic]) ||
            settings.lists("run.debug_flags", "Mte"))
            enabledTopics |= 1U << topic;
    }
}

void
CycleTrace::print(Topic, const char *format, va_list args) const
{
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, args);
    dprintf(STDERR_FILENO, "%lu: %s\n", clock.now(), text.data());
}

} // namespace mtesim::quick
