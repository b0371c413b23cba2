#pragma once

#include <bitset>

#include "model/linux/proposals.hh"
#include "model/linux/signal_state.hh"
#include "quicksim/frontend/user/linux/signal_frame.hh"
#include "quicksim/frontend/user/linux/thread.hh"
#include "quicksim/timing/context.hh"

namespace mtesim::quick
{

/**
 * Delivers tag check faults. QEMU checks no tags here, but does deliver
 * signals. So QEMU is made to raise a plain SIGSEGV, and the signal frame is
 * corrected just before the handler's first instruction.
 */
class Signals
{
  public:
    Signals(Context &context, model::Proposals &proposals)
        : context(context), proposals(proposals)
    {}

    void setAction(int number, const abi::SignalAction &action);

    /** False for nearly all code that is not a handler's first instruction. */
    bool mayBeHandler(Addr pc) const { return handlers[slotOf(pc)]; }

    /**
     * If the thread is entering a handler, correct the signal frame.
     * @return The frame that holds the interrupted code's registers.
     */
    std::optional<SignalFrame> enterHandler(Thread &thread, Addr pc);

    /**
     * Make the access that the thread is about to perform fault instead.
     * @param protection That of the page in which the access starts.
     */
    void raiseSyncFault(Thread &thread, const MemoryOperand &operand,
                        const model::Mismatch &mismatch, int protection);

    void noteAsyncFault(Thread &thread, Addr pc,
                        const model::Mismatch &mismatch,
                        const model::UserMemory &user);

    /** The thread enters the kernel, which notices an asynchronous fault. */
    void enterKernel(Thread &thread)
    {
        if (thread.asyncFault)
            raiseAsyncFault(thread);
    }

    /** QEMU does not say why it kills a program, so infer the signal. */
    static Ending inferFatalSignal(const Thread &thread);

  private:
    static constexpr unsigned Slots = 1 << 16;
    static unsigned slotOf(Addr pc) { return pc / InstructionBytes % Slots; }

    /** Whether these are the PC, X0 and X30 with which a handler starts. */
    bool startsHandler(Addr pc, std::uint64_t number, Addr link) const;
    /** @param innermost The frame interrupted the program, not a handler. */
    void correctFrame(Thread &thread, const SignalFrame &frame, int number,
                      bool innermost);
    /** Have a SIGSEGV delivered when the thread's block ends. */
    void raiseAsyncFault(Thread &thread);

    Context &context;
    model::Proposals &proposals;
    /** Only the actions are used. QEMU keeps the masks and pending signals. */
    model::ProcessSignals process;
    /** A hash set of the addresses of handlers, with false positives. */
    std::bitset<Slots> handlers;
};

} // namespace mtesim::quick
