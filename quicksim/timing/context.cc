#include "quicksim/timing/context.hh"

#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

namespace mtesim::quick
{

Context::Context(Settings given)
    : settings(std::move(given)), clock(settings.number("core.ghz")),
      profile(settings.flag("run.profile"))
{
    constexpr std::array Names{
        "MteCheck", "MteStoreCheck", "MteCheckSlots", "MteForwarding",
        "MtePorts", "MteTagOps",     "MteTagStore",   "MteLinux"};
    for (unsigned topic = 0; topic < Names.size(); ++topic) {
        if (settings.lists("run.debug_flags", Names[topic]) ||
            settings.lists("run.debug_flags", "Mte"))
            topics |= 1U << topic;
    }
}

void
Context::print(const char *format, ...) const
{
    std::array<char, 256> text{};
    va_list args;
    va_start(args, format);
    std::vsnprintf(text.data(), text.size(), format, args);
    va_end(args);
    dprintf(STDERR_FILENO, "%lu: %s\n", clock.now(), text.data());
}

} // namespace mtesim::quick
