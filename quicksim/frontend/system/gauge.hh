#pragma once

#include <vector>

#include "model/system/ledger.hh"
#include "quicksim/frontend/meter.hh"
#include "quicksim/frontend/system/turns.hh"

namespace mtesim::quick::system
{

using model::Account;
using model::Ledger;

/**
 * Measures the regions of a full system: whole, or in sampled windows.
 *
 * Between windows the caches and TLBs are warmed, and each core's instructions
 * take the cycles that they took in its last window. Timers and other cores
 * then see about the right time, and the clock is itself the estimate.
 */
class Gauge final : public Meter
{
  public:
    /** The cores' busy cycles in one window, summed, and what they did. */
    struct Window
    {
        Cycle cycles;
        std::uint64_t instructions;
        /** The instructions that it stands for: its own, and those up to the
         * next window. */
        std::uint64_t stretch;
        /** The Context's counters at the window's two ends. */
        model::Counters before, after;
    };

    struct Measurement
    {
        model::Accounts accounts;
        std::vector<Window> windows;
    };

    Gauge(Context &context, Processor &processor, Ledger &ledger,
          Turns &turns);

    void pass(std::uint64_t) override {}
    void begin() override;
    void end() override;
    void rest() override { setTiming(false); }

    void count(unsigned cpu, unsigned instructions)
    {
        cores[cpu].instructions += instructions;
        untilNextPhase -= instructions;
        stretch += instructions;
    }

    /** Open or close a window if that is due. Call this between blocks. */
    void steer()
    {
        if (untilNextPhase <= 0 && phase != Phase::Unsampled)
            nextPhase();
    }

    /** One for each region that has ended. */
    std::vector<Measurement> measurements;

  private:
    enum class Phase : std::uint8_t
    {
        Unsampled,
        /** Timed, to fill the pipelines and queues, but not measured. */
        LeadIn,
        Window,
        Warming,
    };

    struct Totals
    {
        std::uint64_t instructions = 0;
        /** The instructions and the busy cycles as the window opened. */
        std::uint64_t instructionsBefore = 0;
        Cycle cyclesBefore = 0;
    };

    void setTiming(bool timing);
    void enter(Phase next);
    std::int64_t nextGap() const;
    void closeStretch();
    void nextPhase();
    void openWindow();
    void closeWindow();

    Context &context;
    Processor &processor;
    Ledger &ledger;
    Turns &turns;
    /** The instructions between windows, for each core; 0 if all are timed. */
    const std::int64_t gap;

    std::vector<Totals> cores;
    Phase phase = Phase::Unsampled;
    std::int64_t untilNextPhase = 0;
    std::uint64_t stretch = 0;
    model::Counters opening;
    std::vector<Window> windows;
};

} // namespace mtesim::quick::system
