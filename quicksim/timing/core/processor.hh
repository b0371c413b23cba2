#pragma once

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <vector>

#include "quicksim/timing/core/branch_predictor.hh"
#include "quicksim/timing/core/core.hh"
#include "quicksim/timing/mem/warming_queue.hh"

namespace mtesim::quick
{

/**
 * The timing model's interface to a front end: it takes a stream of executed
 * instructions for each core. Outside measured regions it only warms the
 * caches and TLBs, and an instruction takes one cycle.
 */
class Processor
{
  public:
    Processor(Context &context, unsigned cores);

    bool timing() const { return !memory.controller.warming; }

    const Core &core(unsigned number) const { return *cores[number]; }

    /** Start or stop timing. Whatever is in flight finishes first. */
    void setTiming(bool timing);

    /** Time an instruction that a core's thread has executed. */
    void time(unsigned core, const Step &step)
    {
        const Instruction &inst = *step.inst;
        time(core, step,
             inst.branch != Branch::None &&
                 !predictors[core].predicts(inst, step.pc, step.next));
    }

    /** As above, for a front end that has predicted branches itself. */
    void time(unsigned core, const Step &step, bool mispredicted)
    {
        withRoom(core).add(step, mispredicted);
    }

    void time(unsigned core, const Step &step, const Access &access,
              model::Reporting handling)
    {
        withRoom(core).add(step, access, handling);
    }

    /** Time one of an instruction's accesses(), which may be empty. */
    void timePart(unsigned core, Step step, unsigned part,
                  const Access &access, model::Reporting handling);

    /**
     * A core to add instructions to directly, none of them a branch; or null
     * if it lacks room for so many. Only the first may have a memory operand.
     */
    Core *coreWithRoom(unsigned core, unsigned count)
    {
        Core &own = *cores[core];
        return own.backlog() + count + 2 <= Core::Backlog ? &own : nullptr;
    }

    /** Warm for an access before the clock next moves: see WarmingQueue. */
    [[gnu::always_inline]] void warm(unsigned core, const Instruction &inst,
                                     const Access &access)
    {
        if (inst.work == Work::Flush)
            warmFlush(core, inst, access);
        else
            warming.warm(core, access);
    }

    [[gnu::always_inline]] void warmCode(unsigned core, Addr pc, Addr code)
    {
        // No data access changes these two, so a hit may pass those that wait.
        Hierarchy::Private &own = memory.of(core);
        if (!own.tlb.hit(Tlb::Instruction, pc) || !own.l1i.hitQuietly(code))
            warmCodeMiss(own, pc, code);
    }

    void warmBranch(unsigned core, const Step &step)
    {
        predictors[core].predicts(*step.inst, step.pc, step.next);
    }

    /** Count instructions whose accesses are timed without a core. */
    void pass(std::uint64_t instructions) { passed += instructions; }

    /** What a core's thread is waiting for, before it executes any more. */
    enum class Demand : std::uint8_t
    {
        None,
        /** Until the core is about to run out of instructions. */
        Hunger,
        /** Until all the core's instructions have committed. */
        Drain,
    };

    void setDemand(unsigned core, Demand demand) { demands[core] = demand; }

    bool demandMet(unsigned core) const
    {
        return demands[core] == Demand::Hunger
                   ? cores[core]->hungry()
                   : demands[core] == Demand::Drain && cores[core]->empty();
    }

    /** Run until some core's demand is met, or until the deadline. */
    void run(Cycle deadline);

    /**
     * Run many cores until `finished()`. Before each cycle, `feed(core)` is
     * called for each hungry core, and returns whether it added instructions.
     * Unlike run(), this leaves alone the cores that are waiting for memory.
     */
    template <typename Feed, typename Finished>
    void runFed(Feed feed, Finished finished);

    /** Run until every instruction so far has committed. */
    void drain();

    Hierarchy memory;
    WarmingQueue warming;

  private:
    Core &withRoom(unsigned core)
    {
        if (cores[core]->backlog() + 2 > Core::Backlog)
            makeRoom(*cores[core]);
        return *cores[core];
    }

    void makeRoom(const Core &core);
    void warmFlush(unsigned core, const Instruction &inst,
                   const Access &access);
    void warmCodeMiss(Hierarchy::Private &own, Addr pc, Addr code);

    template <typename Finished>
    void runUntil(Cycle deadline, Finished finished);

    Clock &clock;
    std::vector<std::unique_ptr<Core>> cores;
    std::vector<BranchPredictor> predictors;
    std::vector<Demand> demands;
    std::uint64_t passed = 0;
};

template <typename Feed, typename Finished>
void
Processor::runFed(Feed feed, Finished finished)
{
    for (;;) {
        Cycle next = clock.nextEvent();
        for (unsigned id = 0; id < cores.size(); ++id) {
            Core &core = *cores[id];
            if (core.hungry() && feed(id))
                core.wake();
            if (next > clock.now() + 1)
                next = std::min(next, core.nextActive());
        }
        if (finished())
            return;
        next = std::min(next, clock.nextEvent());
        if (next == Never)
            throw std::logic_error("the cores wait for nothing");
        clock.advanceTo(std::max(next, clock.now() + 1));
        for (const auto &core : cores)
            core->tick();
    }
}

} // namespace mtesim::quick
