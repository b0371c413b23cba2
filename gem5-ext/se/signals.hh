#pragma once

#include <array>
#include <optional>

#include "se/scheduler.hh"

namespace gem5::mte
{

/** What a process does with each signal, and which are waiting for it. */
class Signals
{
  public:
    explicit Signals(Scheduler &scheduler) : scheduler(scheduler) {}

    const abi::SignalAction &action(int number) const
    {
        return actions.at(number - 1);
    }

    void setAction(int number, const abi::SignalAction &action);

    void send(Thread &thread, const Signal &signal);
    void sendToProcess(const Signal &signal);

    /** Send a fault's signal: if blocked or ignored, it kills instead. */
    void force(Thread &thread, const Signal &signal);

    /** The signals that wait for the thread or its process, as a mask. */
    std::uint64_t pending(const Thread &thread) const;

    bool deliverable(const Thread &thread) const
    {
        return (pending(thread) & ~thread.id.signalMask) != 0;
    }

    /** Take the next signal that the thread must handle, or die of. */
    std::optional<Signal> take(Thread &thread);

    void transfer(Archive &archive) { archive(actions, shared); }

  private:
    bool ignored(int number) const;
    /** Bring a thread into the kernel, where it will find its signal. */
    void alert(Thread &thread, int number);

    Scheduler &scheduler;
    std::array<abi::SignalAction, abi::Signals> actions{};
    PendingSignals shared;
};

/** The signal that Linux sends for an exception that it cannot resolve. */
Signal signalFor(const Exception &cause, Addr pc, bool mapped);

} // namespace gem5::mte
