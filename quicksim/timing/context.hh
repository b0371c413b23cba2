#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/arch/tag_memory.hh"
#include "model/tagstore/line_states.hh"
#include "model/util/counters.hh"
#include "model/util/profile.hh"
#include "quicksim/timing/clock.hh"

namespace mtesim::quick
{

/** The debug flags, which are named as in gem5. */
enum class Topic : std::uint8_t
{
    MteCheck,
    MteStoreCheck,
    MteCheckSlots,
    MteForwarding,
    MtePorts,
    MteTagOps,
    MteTagStore,
    MteLinux,
};

/** What every part of one simulation shares. */
struct Context
{
    explicit Context(Settings settings);

    /** Print a line, as printf would, if the run asked for this topic. */
    template <typename... Args>
    void trace(Topic topic, const char *format, Args... args) const
    {
        if (topics >> static_cast<unsigned>(topic) & 1)
            print(format, args...);
    }

    /** The machine's keys, and under "run." the run's options. */
    const Settings settings;
    Clock clock;
    model::Counters counters;
    model::Profile profile;
    model::TagMemory tags;
    model::LineStates lines;
    /** Where a virtual address is, if its page has a frame. */
    std::function<std::optional<Addr>(Addr)> peek;

  private:
    [[gnu::cold]] void print(const char *format, ...) const;

    unsigned topics = 0;
};

} // namespace mtesim::quick
