#pragma once

#include <map>
#include <optional>

#include "isa/archive.hh"
#include "isa/mte_system.hh"
#include "model/linux/linux_rules.hh"
#include "se/registers.hh"

namespace gem5::mte
{

namespace abi = model::abi;

struct Signal
{
    int number;
    int code;
    /** si_addr, for a fault. */
    std::optional<model::Pointer> address{};
    /** The syndrome that a handler finds in its context, or 0. */
    std::uint64_t esr = 0;

    /** For the report, if it kills: the access that failed its check. */
    struct TagFault
    {
        Addr pc;
        model::Mismatch mismatch;
    };
    std::optional<TagFault> tagFault{};
};

/** By number. As with Linux's standard signals, a second one merges. */
using PendingSignals = std::map<int, Signal>;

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

    /** How a wait ends: with a result, or none to make the call again. */
    using Resumption = std::optional<std::int64_t>;

    Thread(int cpu, MteSystem::Context &context) : cpu(cpu), context(context)
    {}

    const int cpu;
    MteSystem::Context &context;
    State state = Free;
    /** Of the kernel's time, in a measured region. */
    unsigned owedCycles = 0;

    /** What does not outlive the thread. */
    struct Identity
    {
        int tid = 0;
        /** As given to prctl. */
        std::uint64_t taggedAddrCtrl = 0;
        model::Pointer clearTid;

        std::uint64_t signalMask = 0;
        PendingSignals pending;
        abi::SignalStack signalStack;
        /** The first mismatch behind the pending asynchronous fault. */
        std::optional<Signal::TagFault> asyncFault;
    } id;

    struct Wait
    {
        /** The futex, if it is for one, and the waiter's turn. */
        std::optional<Addr> futex{};
        std::uint32_t bitset = 0;
        std::uint64_t ticket = 0;

        std::optional<Tick> deadline{};
        Resumption onDeadline{}, onSignal{};
        /** Whether a handler with SA_RESTART has the call made again. */
        bool restartable = false;
    } wait;

    /** @name What a ready thread goes back to @{ */
    Addr resumePc = 0;
    Resumption resumption;
    std::optional<Registers> initialRegisters;
    /** @} */

    void transfer(Archive &archive)
    {
        archive(context, state, id.tid, id.taggedAddrCtrl, id.clearTid,
                id.signalMask, id.pending, id.signalStack, id.asyncFault, wait,
                resumePc, resumption, initialRegisters);
    }
};

} // namespace gem5::mte
