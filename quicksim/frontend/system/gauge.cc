#include "quicksim/frontend/system/gauge.hh"

#include <algorithm>
#include <utility>

#include "model/arch/tag_arithmetic.hh"

namespace mtesim::quick::system
{

namespace
{

/** For each core. */
constexpr std::int64_t LeadInInstructions = 2000, WindowInstructions = 10000;
constexpr std::int64_t GapGrowth = 1000;

} // namespace

Gauge::Gauge(Context &context, Processor &processor, Ledger &ledger,
             Turns &turns)
    : context(context), processor(processor), ledger(ledger), turns(turns),
      gap(context.settings.count("run.window_gap")),
      cores(context.coreCounters.size())
{}

void
Gauge::begin()
{
    setTiming(true);
    processor.drain();
    ledger.take();
    windows.clear();
    if (gap > 0)
        enter(Phase::LeadIn);
}

void
Gauge::end()
{
    processor.drain();
    if (phase == Phase::Window)
        closeWindow();
    closeStretch();
    phase = Phase::Unsampled;
    turns.publishTime();
    measurements.push_back({ledger.take(), std::exchange(windows, {})});
}

void
Gauge::setTiming(bool timing)
{
    if (timing == processor.timing())
        return;
    processor.setTiming(timing);
    ledger.setCharging(timing);
    turns.restart();
}

void
Gauge::enter(Phase next)
{
    phase = next;
    setTiming(next != Phase::Warming);
    if (next == Phase::LeadIn)
        closeStretch();
    const std::int64_t length = next == Phase::LeadIn   ? LeadInInstructions
                                : next == Phase::Window ? WindowInstructions
                                                        : nextGap();
    untilNextPhase = length * static_cast<std::int64_t>(cores.size());
}

std::int64_t
Gauge::nextGap() const
{
    // Gaps grow, so that a short region has enough windows, and a cold start
    // does not set the pace for long. They vary, so that the windows do not
    // fall in step with the program.
    const std::int64_t count = windows.size();
    const std::int64_t mean = std::min(gap, (count + 1) * GapGrowth);
    return mean / 2 + model::randomNumber(0, count) % mean;
}

void
Gauge::closeStretch()
{
    if (!windows.empty())
        windows.back().stretch += stretch;
    stretch = 0;
}

void
Gauge::nextPhase()
{
    if (phase == Phase::LeadIn) {
        openWindow();
        enter(Phase::Window);
    } else if (phase == Phase::Window) {
        closeWindow();
        enter(Phase::Warming);
    } else {
        enter(Phase::LeadIn);
    }
}

void
Gauge::openWindow()
{
    ledger.settle();
    opening = context.counters;
    for (unsigned cpu = 0; cpu < cores.size(); ++cpu) {
        cores[cpu].instructionsBefore = cores[cpu].instructions;
        cores[cpu].cyclesBefore = ledger.busyCycles(cpu);
    }
}

void
Gauge::closeWindow()
{
    ledger.settle();
    Window window{0, 0, 0, opening, context.counters};
    const auto work_of = [&](unsigned cpu) {
        return std::pair(ledger.busyCycles(cpu) - cores[cpu].cyclesBefore,
                         cores[cpu].instructions -
                             cores[cpu].instructionsBefore);
    };
    for (unsigned cpu = 0; cpu < cores.size(); ++cpu) {
        window.cycles += work_of(cpu).first;
        window.instructions += work_of(cpu).second;
    }
    if (window.cycles == 0 || window.instructions == 0)
        return;
    windows.push_back(window);
    for (unsigned cpu = 0; cpu < cores.size(); ++cpu) {
        // A core that hardly ran says too little about its own speed.
        const auto [cycles, instructions] =
            work_of(cpu).second >= WindowInstructions / 4
                ? work_of(cpu)
                : std::pair(window.cycles, window.instructions);
        turns.setUntimedCpi(cpu, static_cast<double>(cycles) /
                                     static_cast<double>(instructions));
    }
}

} // namespace mtesim::quick::system
