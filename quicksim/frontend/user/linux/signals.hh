#pragma once

#include <array>
#include <bitset>

#include "model/arch/tag_memory.hh"
#include "quicksim/frontend/user/linux/signal_frame.hh"
#include "quicksim/frontend/user/linux/thread.hh"
#include "quicksim/timing/context.hh"

namespace mtesim::quick
{

/**
 * Tag check faults, as Linux delivers them. The emulator checks no tags, but
 * it does deliver signals: so it is made to raise a plain SIGSEGV, whose frame
 * is put right as the handler starts.
 */
class Signals
{
  public:
    explicit Signals(Context &context) : context(context) {}

    void setAction(int number, const abi::SignalAction &action);

    /** False for nearly all code that is not a handler's first instruction. */
    bool mayBeHandler(Addr pc) const { return handlers[slotOf(pc)]; }

    /**
     * If the thread is entering a handler, amend what it will find.
     * @return The frame that holds the code that was interrupted.
     */
    std::optional<SignalFrame> enterHandler(Thread &thread, Addr pc);

    /** Make the access that the thread is about to perform fault instead. */
    void raiseSyncFault(Thread &thread, const MemoryOperand &operand,
                        const model::Mismatch &mismatch);

    void noteAsyncFault(Thread &thread, Addr pc,
                        const model::Mismatch &mismatch);

    /** The thread enters the kernel, which notices an asynchronous fault. */
    void enterKernel(Thread &thread)
    {
        if (thread.asyncFault)
            raiseAsyncFault(thread);
    }

    /** The signal that is most likely to be killing the thread. */
    static Signal suspect(const Thread &thread);

  private:
    static constexpr unsigned Slots = 1 << 16;
    static unsigned slotOf(Addr pc) { return pc / InstructionBytes % Slots; }

    /** Whether these are the PC, X0 and X30 with which a handler starts. */
    bool startsHandler(Addr pc, std::uint64_t number, Addr link) const;
    void amend(Thread &thread, const SignalFrame &frame, int number,
               bool innermost);
    void raiseAsyncFault(Thread &thread);
    /** Have a SIGSEGV delivered when the thread's block ends. */
    static void send(Thread &thread);

    Context &context;
    std::array<abi::SignalAction, abi::Signals + 1> actions;
    std::bitset<Slots> handlers;
};

} // namespace mtesim::quick
