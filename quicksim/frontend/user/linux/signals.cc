#include "quicksim/frontend/user/linux/signals.hh"

#include <unistd.h>

#include <utility>

namespace mtesim::quick
{

namespace
{

/** Takes any address out of the address space, and keeps its alignment. */
constexpr std::uint64_t Astray = 1ULL << 54;
constexpr double TimerTickNs = 1e6;

bool
isMapped(Addr address)
{
    return guest::read<char>(address).has_value();
}

/** The instruction that began and has not been retired, if there is one. */
const Instruction *
unfinished(const Thread &thread)
{
    return thread.begun && thread.next == thread.begun ? thread.begun->inst
                                                       : nullptr;
}

Signal
accessFault(const Thread &thread, const MemoryOperand &operand)
{
    const Access &access = thread.access;
    if (access.pointer.address() % operand.alignment != 0)
        return {SIGBUS, BUS_ADRALN, thread.pc, access.pointer};
    for (const Pointer piece :
         {access.pointer,
          access.pointer + access.pieces[0].size % access.size}) {
        if (!isMapped(piece.address()))
            return {SIGSEGV, SEGV_MAPERR, thread.pc, piece};
    }
    return {SIGSEGV, SEGV_ACCERR, thread.pc, access.pointer};
}

} // namespace

void
Signals::setAction(int number, const abi::SignalAction &action)
{
    actions.at(number) = action;
    if (action.handler > abi::SignalAction::Ignore)
        handlers.set(slotOf(action.handler));
}

bool
Signals::startsHandler(Addr pc, std::uint64_t number, Addr link) const
{
    constexpr std::uint64_t Sigreturn =
        0xd4000001'd2801168; // mov x8, #139; svc #0
    if (number >= actions.size() || actions[number].handler != pc)
        return false;
    return actions[number].flags & abi::SaRestorer
               ? link == actions[number].restorer
               : guest::read<std::uint64_t>(link) == Sigreturn;
}

std::optional<SignalFrame>
Signals::enterHandler(Thread &thread, Addr pc)
{
    std::uint64_t number = guest::reg(0);
    if (!startsHandler(pc, number, guest::reg(LinkRegister)))
        return std::nullopt;

    // A second signal may have come before the first one's handler began.
    for (SignalFrame frame(guest::reg(guest::Sp));;) {
        const std::uint64_t outer = frame.reg(0);
        const bool innermost = !startsHandler(frame.reg(guest::Pc), outer,
                                              frame.reg(LinkRegister));
        amend(thread, frame, number, innermost);
        if (innermost)
            return frame;
        frame = SignalFrame(frame.reg(guest::Sp));
        number = outer;
    }
}

void
Signals::amend(Thread &thread, const SignalFrame &frame, int number,
               bool innermost)
{
    const std::uint64_t flags = actions[number].flags;
    const Instruction *inst = unfinished(thread);
    const bool faulted =
        innermost && inst && frame.reg(guest::Pc) == thread.pc;
    context.trace(Topic::MteLinux, "CPU %u: signal %d at %#lx", thread.cpu,
                  number, frame.reg(guest::Pc));

    frame.hideSender();
    if (number == SIGSEGV && innermost && thread.syncFault) {
        const Pointer pointer = thread.syncFault->address.value_or(Pointer());
        frame.setCode(abi::SegvMteSync);
        frame.setAddress(model::signalAddress(pointer, true, flags));
        frame.describeTagFault(pointer.address(), thread.access.writes());
    } else if (number == SIGBUS && innermost && thread.syncFault) {
        frame.setAddress(
            model::signalAddress(thread.access.pointer, false, flags));
    } else if ((number == SIGSEGV || number == SIGBUS) && faulted &&
               inst->memory) {
        const std::uint64_t top_byte =
            thread.access.pointer.bits() - thread.access.pointer.address();
        frame.setAddress(model::signalAddress(
            Pointer(frame.address() | top_byte), false, flags));
    } else if (number == SIGSEGV && thread.raisedAsyncFault) {
        frame.setCode(abi::SegvMteAsync);
        frame.setAddress(0);
        thread.raisedAsyncFault.reset();
    } else if (number == SIGILL && faulted) {
        frame.setCode(ILL_ILLOPC);
    }

    // A wait is taken up again after a handler only if that asks for it.
    if (const auto wait = innermost
                              ? std::exchange(thread.interrupted, std::nullopt)
                              : std::nullopt;
        wait &&
        (!wait->futex || wait->deadline != Never || !(flags & SA_RESTART))) {
        frame.setReg(guest::Pc, frame.reg(guest::Pc) + InstructionBytes);
        thread.repair = {0, static_cast<std::uint64_t>(-EINTR), false};
    }
}

void
Signals::raiseSyncFault(Thread &thread, const MemoryOperand &operand,
                        const model::Mismatch &mismatch)
{
    context.trace(Topic::MteCheck, "Fault: %#018lx points to tag %u",
                  mismatch.pointer.bits(), valueOf(mismatch.memoryTag));
    ++context.counters.sync_tag_faults;
    thread.syncFault = {SIGSEGV, abi::SegvMteSync, thread.pc, mismatch.pointer,
                        mismatch.memoryTag};

    thread.unusual = true;

    // Sent astray, a store-exclusive only fails, and SP has no room for a
    // frame.
    if (operand.base == guest::Sp ||
        (operand.exclusive && thread.access.writes())) {
        thread.rollback.emplace(thread.pc).note(thread.access);
        return send(thread);
    }
    const std::uint64_t value = guest::reg(operand.base);
    guest::setReg(operand.base, value ^ Astray);
    thread.repair = {operand.base, value, false};
}

void
Signals::noteAsyncFault(Thread &thread, Addr pc,
                        const model::Mismatch &mismatch)
{
    context.trace(Topic::MteCheck, "Recorded: %#018lx points to tag %u",
                  mismatch.pointer.bits(), valueOf(mismatch.memoryTag));
    if (thread.asyncFault)
        return;
    thread.asyncFault = {SIGSEGV, abi::SegvMteAsync, pc, mismatch.pointer,
                         mismatch.memoryTag};
    thread.asyncFaultDue =
        context.clock.now() + context.clock.cyclesIn(TimerTickNs);
}

void
Signals::raiseAsyncFault(Thread &thread)
{
    const auto fault = std::exchange(thread.asyncFault, std::nullopt);
    thread.asyncFaultDue = Never;
    thread.mte.asyncFaultPending = false;
    if (actions[SIGSEGV].handler == abi::SignalAction::Ignore)
        return;
    if (!thread.raisedAsyncFault)
        thread.raisedAsyncFault = fault;
    send(thread);
}

void
Signals::send(Thread &thread)
{
    thread.raisedInBlock = thread.unusual = true;
    // To the emulator this is from another process, so it can be blocked.
    tgkill(getpid(), gettid(), SIGSEGV);
}

Signal
Signals::suspect(const Thread &thread)
{
    const Instruction *inst = unfinished(thread);
    if (inst && inst->memory) {
        const Signal fault = accessFault(thread, *inst->memory);
        return thread.syncFault && fault.number == SIGSEGV ? *thread.syncFault
                                                           : fault;
    }
    if (thread.raisedAsyncFault && !thread.sent)
        return *thread.raisedAsyncFault;
    if (!inst)
        return thread.sent.value_or(Signal{0, 0, thread.pc});
    if (inst->branch == Branch::None) {
        return inst->special == Special::Breakpoint
                   ? Signal{SIGTRAP, TRAP_BRKPT, thread.pc, Pointer(thread.pc)}
                   : Signal{SIGILL, ILL_ILLOPC, thread.pc, Pointer(thread.pc)};
    }
    if (inst->branch < Branch::Indirect)
        return {0, 0, thread.pc};
    const Addr target = Pointer(thread.target).address();
    if (target % InstructionBytes != 0)
        return {SIGBUS, BUS_ADRALN, target, Pointer(target)};
    return {SIGSEGV, isMapped(target) ? SEGV_ACCERR : SEGV_MAPERR, target,
            Pointer(target)};
}

} // namespace mtesim::quick
