#include "quicksim/timing/core/processor.hh"

#include <algorithm>
#include <stdexcept>

#include "quicksim/timing/stand_ins.hh"

namespace mtesim::quick
{

Processor::Processor(Context &context, unsigned count)
    : memory(context, count), warming(context, memory), clock(context.clock),
      predictors(count), demands(count, Demand::None)
{
    for (unsigned id = 0; id < count; ++id)
        cores.push_back(std::make_unique<Core>(context, memory, id));
    context.instructions = [this] {
        std::uint64_t total = passed;
        for (const auto &core : cores)
            total += core->committed();
        return total;
    };
}

template <typename Finished>
void
Processor::runUntil(Cycle deadline, Finished finished)
{
    for (const auto &core : cores)
        core->wake();
    while (clock.now() < deadline && !finished()) {
        Cycle next = std::min(clock.nextEvent(), deadline);
        for (const auto &core : cores)
            next = std::min(next, core->nextActive());
        if (next == Never)
            throw std::logic_error("the cores wait for nothing");
        clock.advanceTo(std::max(next, clock.now() + 1));
        for (const auto &core : cores)
            core->tick();
    }
}

void
Processor::run(Cycle deadline)
{
    if (cores.size() == 1 && demands[0] == Demand::Hunger && deadline == Never)
        return cores[0]->runUntilHungry();
    runUntil(deadline, [this] {
        for (unsigned core = 0; core < cores.size(); ++core) {
            if (demandMet(core))
                return true;
        }
        return false;
    });
}

[[gnu::noinline]] void
Processor::makeRoom(const Core &core)
{
    runUntil(Never, [&] { return core.backlog() <= Core::Backlog / 2; });
}

void
Processor::timePart(unsigned core, Step step, unsigned part,
                    const Access &access, model::Reporting handling)
{
    const Instruction &whole = *step.inst;
    if (whole.vector || access.size == 0)
        step.inst = access.size > 0 ? whole.parts.at(part) : &Nothing;
    if (access.size > 0)
        time(core, step, access, handling);
    else
        time(core, step);
    if (whole.join && part + 1 == whole.join->sourceCount)
        time(core, {whole.join, step.pc, step.code, step.next});
}

void
Processor::drain()
{
    for (const auto &core : cores)
        runUntil(Never, [&] { return core->empty(); });
}

void
Processor::setTiming(bool timing)
{
    drain();
    for (const auto &core : cores)
        runUntil(Never, [&] { return core->storesDrained(); });
    clock.settle();
    memory.controller.warming = !timing;
}

[[gnu::noinline]] void
Processor::warmFlush(unsigned core, const Instruction &inst,
                     const Access &access)
{
    warming.catchUp();
    memory.warmFlush(core, access.pieces[0].paddr, inst.invalidates);
}

[[gnu::noinline]] void
Processor::warmCodeMiss(Hierarchy::Private &own, Addr pc, Addr code)
{
    warming.catchUp();
    own.tlb.warm(Tlb::Instruction, pc);
    own.l1i.warm({code, 0, own.core});
}

} // namespace mtesim::quick
