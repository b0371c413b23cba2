#include "cpu/minor/minor_cpu.hh"

namespace gem5::mte
{

MinorCPU::MinorCPU(const MteMinorCPUParams &params)
    : gem5::MinorCPU(params), stages(*this, params, [this] { cycle(); }),
      core(params, stages)
{}

void
MinorCPU::cycle()
{
    if (switchedOut())
        return stages.stopClock();

    stages.beginCycle();
    if (fetch == Fetch::Starting) {
        stages.restart();
        fetch = Fetch::Running;
    }
    core.cycle(stopping);
    if (fetch == Fetch::Halted) {
        stages.next(); // Discards the instructions that were fetched.
    } else if (stopping && core.betweenInstructions() &&
               !stages.redirected()) {
        stages.halt();
        fetch = Fetch::Halted;
    }
    if (stopping)
        stages.wake();
    stages.endCycle();

    if (stopping && drained()) {
        stages.stopClock();
        signalDrainDone();
    }
}

void
MinorCPU::activateContext(ThreadID thread)
{
    // Another CPU may wake this one's thread while both drain.
    gem5::MinorCPU::activateContext(thread);
    fetch = Fetch::Starting;
}

bool
MinorCPU::drained() const
{
    return fetch == Fetch::Halted && core.empty() && stages.empty();
}

DrainState
MinorCPU::drain()
{
    deschedulePowerGatingEvent();
    if (switchedOut() || drained())
        return DrainState::Drained;
    stopping = true;
    stages.wake();
    return DrainState::Draining;
}

void
MinorCPU::drainResume()
{
    stages.resume();
    stopping = false;
    if (switchedOut())
        return;
    fetch = Fetch::Starting;
    schedulePowerGatingEvent();
}

} // namespace gem5::mte
