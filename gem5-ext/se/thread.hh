#pragma once

#include <optional>

#include "isa/archive.hh"
#include "isa/mte_system.hh"
#include "model/linux/signal_state.hh"
#include "model/linux/task.hh"
#include "model/linux/wait.hh"
#include "se/registers.hh"

namespace gem5::mte
{

namespace abi = model::abi;
using model::Signal;
using model::Wait;

/** A guest thread. Each has a CPU to itself, so there is one for each CPU. */
struct Thread
{
    enum State : std::uint8_t
    {
        Free,
        Running,
        Waiting,
        /** Woken or just cloned, and on its way back to the program. */
        Ready,
    };

    Thread(int cpu, MteSystem::Context &context) : cpu(cpu), context(context)
    {}

    const int cpu;
    MteSystem::Context &context;
    State state = Free;
    /** Kernel time that the CPU has yet to idle for, in a measured region. */
    unsigned owedCycles = 0;

    /** @name Reset when the CPU is given a new thread @{ */
    model::Task task;
    model::ThreadSignals signals;
    /** The first mismatch behind the pending asynchronous fault. */
    std::optional<Signal::TagFault> asyncFault;
    /** @} */

    Wait wait;

    /** @name What a ready thread goes back to @{ */
    Addr resumePc = 0;
    Wait::Outcome resumption;
    std::optional<Registers> initialRegisters;
    /** @} */

    void transfer(Archive &archive)
    {
        archive(context, state, task.tid, task.taggedAddrCtrl, task.clearTid,
                signals.mask, signals.pending, signals.stack, asyncFault, wait,
                resumePc, resumption, initialRegisters);
    }
};

} // namespace gem5::mte
