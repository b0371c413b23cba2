#include "quicksim/timing/core/front_end.hh"

namespace mtesim::quick
{

namespace
{

/** The redirection, the instruction cache, decode and rename. */
constexpr Cycle FixedStages = 6;

} // namespace

FrontEnd::FrontEnd(Context &context, Hierarchy::Private &memory,
                   Activity &activity)
    : clock(context.clock), memory(memory), activity(activity),
      queueCycles(context.settings.count("core.front_end_cycles")),
      refillCycles(queueCycles + FixedStages),
      takenCycles(context.settings.count("core.taken_branch_cycles"))
{}

[[gnu::noinline]] bool
FrontEnd::fetchLine(const Step &step)
{
    const Request request{step.code, 0, memory.core};
    if (!memory.tlb.hit(Tlb::Instruction, step.pc)) {
        memory.tlb.miss(Tlb::Instruction, step.pc, [this] { lineArrived(); });
    } else if (!memory.l1i.hit(request)) {
        memory.l1i.miss(request, [this] { lineArrived(); });
    } else {
        line = lineOf(step.code);
        return true;
    }
    stop();
    return false;
}

void
FrontEnd::lineArrived()
{
    arrival = clock.now();
    activity.thisCycle();
}

} // namespace mtesim::quick
