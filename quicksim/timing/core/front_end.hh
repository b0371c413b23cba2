#pragma once

#include "quicksim/timing/core/activity.hh"
#include "quicksim/timing/mem/hierarchy.hh"
#include "quicksim/timing/step.hh"

namespace mtesim::quick
{

/**
 * When instructions reach dispatch. Fetch follows one taken branch at a time,
 * and stops for a miss or a misprediction: no wrong path is executed.
 */
class FrontEnd
{
  public:
    /** An upper bound on the time to refill the pipeline. */
    static constexpr Cycle LongestWait = 64;

    FrontEnd(Context &context, Hierarchy::Private &memory, Activity &activity);

    /** Whether the next instruction has arrived. */
    bool supplies(const Step &step, Cycle now)
    {
        return now >= arrival &&
               (lineOf(step.code) == line || fetchLine(step));
    }

    /** Pass a branch that was predicted correctly. */
    void follow(const Step &branch, Cycle now)
    {
        if (branch.next == branch.pc + InstructionBytes)
            return;
        // While dispatch waited, fetch ran ahead by as much as its queue
        // holds.
        resumeAt(std::max(arrival + queueCycles, now) - queueCycles +
                     takenCycles,
                 now);
    }

    void stop() { arrival = Never; }

    /** Redirect fetch, for a branch or a barrier that resolves in `cycle`. */
    void restart(Cycle cycle) { resumeAt(cycle + refillCycles, clock.now()); }

  private:
    bool fetchLine(const Step &step);
    void resumeAt(Cycle cycle, Cycle now)
    {
        arrival = cycle;
        if (cycle > now)
            activity.at(cycle);
    }
    void lineArrived();

    Clock &clock;
    Hierarchy::Private &memory;
    Activity &activity;
    const Cycle queueCycles, refillCycles, takenCycles;

    Addr line = ~Addr{0};
    Cycle arrival = 0;
};

} // namespace mtesim::quick
