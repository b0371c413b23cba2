#pragma once

#include <algorithm>
#include <vector>

#include "quicksim/timing/core/processor.hh"

namespace mtesim::quick::system
{

/**
 * Decides how long each CPU runs in the emulator, and moves both the model's
 * clock and the guest's.
 *
 * The emulator offers the turn to the CPUs in rotation, and passes over idle
 * ones. A CPU runs until its core has a backlog of instructions to time. The
 * clock moves only while every active core has work, so no core waits for the
 * emulator. Outside regions, each instruction takes a set number of cycles.
 */
class Turns
{
  public:
    Turns(Context &context, Processor &processor, unsigned cpus);

    /** A block is about to start. Most need nothing more than this. */
    bool hasRoom(unsigned cpu) const
    {
        const Cpu &own = cpus[cpu];
        if (!own.active || mustPass)
            return false;
        return processor.timing() ? processor.core(cpu).backlog() < Quantum
                                  : own.due < context.clock.now() + Horizon;
    }

    /** @return Whether the CPU was idle. */
    bool wake(unsigned cpu);

    /** Run the cores if that makes room. False if another CPU is to go on. */
    bool makeRoom(unsigned cpu);

    /** A CPU has executed a block, which may not be timed. */
    void spend(unsigned cpu, unsigned instructions)
    {
        cpus[cpu].due += instructions * cpus[cpu].untimedCpi;
        cpus[cpu].offers = 0;
    }

    void setUntimedCpi(unsigned cpu, double cpi)
    {
        cpus[cpu].untimedCpi = cpi;
    }

    /** A CPU waits for an interrupt. */
    void sleep(unsigned cpu);

    /** End the turn after this block, so that an idle CPU can wake. */
    void passSoon() { mustPass = true; }

    /** Timing has started or stopped, and every core is empty. */
    void restart();

    /** Show the guest the model's time. */
    void publishTime();

    /**
     * The skew: how many cycles an instruction executes before it commits,
     * and so how early the other cores can see its stores.
     */
    struct Skew
    {
        Cycle total = 0, most = 0;
        std::uint64_t samples = 0;
    } skew;

    /** The most operations that wait to be dispatched, but for one block. */
    static constexpr unsigned Quantum = 160;

  private:
    /** The cycles that an untimed CPU may run ahead of the clock. */
    static constexpr Cycle Horizon = 1000;
    static constexpr unsigned MostOffers = 4;

    struct Cpu
    {
        bool active = false;
        /** When its untimed instructions are done. */
        double due = 0;
        double untimedCpi = 1;
        /** How often others have given way to it since it last ran. */
        unsigned offers = 0;
        /** An operation whose skew is being measured, and when it executed. */
        std::uint64_t probe = 0;
        Cycle probedAt = 0;
    };

    bool isHungry(unsigned cpu) const;
    bool anotherIsHungry(unsigned cpu);
    void advance();
    void measureSkew();
    void setActive(unsigned cpu, bool active);

    Context &context;
    Processor &processor;
    std::vector<Cpu> cpus;
    /** The guest's time at cycle 0, in nanoseconds. */
    const std::uint64_t epoch;
    std::uint64_t published;
    bool mustPass = false;
};

} // namespace mtesim::quick::system
