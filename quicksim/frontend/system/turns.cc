#include "quicksim/frontend/system/turns.hh"

#include <cmath>
#include <utility>

#include "quicksim/frontend/system/emulator.hh"

namespace mtesim::quick::system
{

Turns::Turns(Context &context, Processor &processor, unsigned count)
    : context(context), processor(processor), cpus(count),
      epoch(emulator::now()), published(epoch)
{}

bool
Turns::wake(unsigned cpu)
{
    if (emulator::now() > published) { // The emulator has skipped idle time.
        published = emulator::now();
        const Cycle cycle = context.clock.cyclesIn(published - epoch);
        if (processor.timing())
            processor.run(cycle);
        context.clock.advanceTo(std::max(cycle, context.clock.now()));
    }
    if (cpus[cpu].active)
        return false;
    setActive(cpu, true);
    return true;
}

void
Turns::sleep(unsigned cpu)
{
    setActive(cpu, false);
    const auto is_active = [](const Cpu &other) { return other.active; };
    if (std::any_of(cpus.begin(), cpus.end(), is_active))
        return;
    if (processor.timing())
        processor.drain();
    else
        context.clock.advanceTo(
            std::max<Cycle>(std::ceil(cpus[cpu].due), context.clock.now()));
    measureSkew();
    publishTime();
}

void
Turns::setActive(unsigned cpu, bool active)
{
    cpus[cpu].active = active;
    if (active)
        cpus[cpu].due = std::max<double>(cpus[cpu].due, context.clock.now());
    using Demand = Processor::Demand;
    processor.setDemand(cpu, active ? Demand::Hunger : Demand::None);
}

bool
Turns::makeRoom(unsigned cpu)
{
    Cpu &own = cpus[cpu];
    if (std::exchange(mustPass, false))
        return false;
    if (processor.timing() && !own.probe) {
        own.probe = processor.core(cpu).added();
        own.probedAt = context.clock.now();
    }
    while (!hasRoom(cpu)) {
        if (anotherIsHungry(cpu))
            return false;
        advance();
        if (emulator::untilTimer() == 0)
            return false;
    }
    return true;
}

bool
Turns::isHungry(unsigned cpu) const
{
    return processor.timing()
               ? processor.demandMet(cpu)
               : cpus[cpu].active && cpus[cpu].due <= context.clock.now();
}

bool
Turns::anotherIsHungry(unsigned cpu)
{
    bool found = false;
    for (unsigned other = 0; other < cpus.size(); ++other) {
        if (other == cpu || !isHungry(other))
            continue;
        // Firmware can stop a CPU, and the emulator then never comes to it.
        if (++cpus[other].offers > MostOffers * cpus.size())
            setActive(other, false);
        else
            found = true;
    }
    return found;
}

void
Turns::advance()
{
    Clock &clock = context.clock;
    if (!processor.timing()) {
        double first = HUGE_VAL;
        for (const Cpu &cpu : cpus)
            first = cpu.active ? std::min(first, cpu.due) : first;
        clock.advanceTo(std::max<Cycle>(std::ceil(first), clock.now()));
    } else if (cpus.size() == 1) {
        processor.run(Never);
    } else {
        const std::uint64_t wait = emulator::untilTimer();
        processor.run(wait == Never
                          ? Never
                          : clock.now() + clock.cyclesIn(wait + 1) + 1);
    }
    measureSkew();
    publishTime();
}

void
Turns::measureSkew()
{
    for (unsigned number = 0; number < cpus.size(); ++number) {
        Cpu &cpu = cpus[number];
        if (!cpu.probe || processor.core(number).committed() < cpu.probe)
            continue;
        const Cycle lead = context.clock.now() - cpu.probedAt;
        skew = {skew.total + lead, std::max(skew.most, lead),
                skew.samples + 1};
        cpu.probe = 0;
    }
}

void
Turns::restart()
{
    for (Cpu &cpu : cpus) {
        cpu.due = context.clock.now();
        cpu.probe = 0;
    }
    publishTime();
}

void
Turns::publishTime()
{
    emulator::advanceTo(epoch + context.clock.nanoseconds());
    published = emulator::now();
}

} // namespace mtesim::quick::system
