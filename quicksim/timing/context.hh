#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/arch/tag_memory.hh"
#include "model/tagstore/line_states.hh"
#include "model/util/counters.hh"
#include "model/util/profile.hh"
#include "model/util/trace.hh"
#include "quicksim/timing/clock.hh"

namespace mtesim::quick
{

using model::Topic;

/** Prints the topics in `run.debug_flags` on standard error, with the cycle.
 */
class CycleTrace final : public model::Trace
{
  public:
    CycleTrace(const Settings &settings, const Clock &clock);

  private:
    void print(Topic topic, const char *format, va_list args) const override;

    const Clock &clock;
};

/** What every part of one simulation shares. */
struct Context
{
    explicit Context(Settings settings);

    /** The machine's keys, and under "run." the run's options. */
    const Settings settings;
    Clock clock;
    const CycleTrace trace;
    model::Counters counters;
    model::Profile profile;
    model::TagMemory tags;
    model::LineStates lines;
    /** Set by the front end: translate an address, if its page has a frame. */
    std::function<std::optional<Addr>(unsigned core, Addr)> peek;
    /** Set by the front end: a core has committed a barrier that `notifies`.
     */
    std::function<void(unsigned core)> committed;
    /** Set by the processor: how many instructions have been timed. */
    std::function<std::uint64_t()> instructions = [] { return 0; };
    /** Call this before a frame is freed or given tags, for WarmingQueue. */
    Done beforeFramesChange = [] {};

    /**
     * Each core's own, which go into `counters` later. A recording has none,
     * unless a rate run times it.
     */
    std::vector<model::Counters> coreCounters;

    /** Whether the guest has a kernel, and so several address spaces. */
    bool fullSystem() const { return booted; }

    model::Counters &countersOf(unsigned core)
    {
        return coreCounters.empty() ? counters : coreCounters[core];
    }

  private:
    const bool booted;
};

} // namespace mtesim::quick
