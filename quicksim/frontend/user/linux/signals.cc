#include "quicksim/frontend/user/linux/signals.hh"

#include <unistd.h>

#include <type_traits>
#include <utility>

namespace mtesim::quick
{

namespace
{

/** Flipping this bit makes any address unmapped, and keeps its alignment. */
constexpr std::uint64_t UnmappedBit = 1ULL << 54;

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

/** The exception for which QEMU must have refused the thread's access. */
Signal
accessFault(const Thread &thread, const MemoryOperand &operand)
{
    const Access &access = thread.access;
    if (operand.isMisaligned(access.pointer.address()))
        return model::signalFor({Exception::Alignment, access.pointer},
                                thread.pc);
    for (const Pointer piece :
         {access.pointer, access.pointer + access.pieces[0].size %
                                               std::max(access.size, 1U)}) {
        if (!isMapped(piece.address()))
            return model::signalFor({Exception::PageFault, piece}, thread.pc,
                                    false);
    }
    return model::signalFor({Exception::PageFault, access.pointer}, thread.pc);
}

/** An exception of the instruction at `pc`, or of the fetch from there. */
Ending
endingAt(Addr pc, Exception::Kind kind)
{
    return Ending::signalled(
        model::signalFor({kind, Pointer(pc), Intent::Execute}, pc,
                         isMapped(pc)),
        pc);
}

} // namespace

void
Signals::setAction(int number, const abi::SignalAction &action)
{
    process.setAction(number, action);
    if (action.handler > abi::SignalAction::Ignore)
        handlers.set(slotOf(action.handler));
}

bool
Signals::startsHandler(Addr pc, std::uint64_t number, Addr link) const
{
    if (number < 1 || number > abi::Signals)
        return false;
    const abi::SignalAction &action = process.action(static_cast<int>(number));
    if (action.handler != pc)
        return false;
    using Code = std::remove_const_t<decltype(abi::SigreturnCode)>;
    return action.flags & abi::SaRestorer
               ? link == action.restorer
               : guest::read<Code>(link) == abi::SigreturnCode;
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
        correctFrame(thread, frame, number, innermost);
        if (innermost)
            return frame;
        frame = SignalFrame(frame.reg(guest::Sp));
        number = outer;
    }
}

void
Signals::correctFrame(Thread &thread, const SignalFrame &frame, int number,
                      bool innermost)
{
    const std::uint64_t flags = process.action(number).flags;
    const Instruction *inst = unfinished(thread);
    const bool faulted =
        innermost && inst && frame.reg(guest::Pc) == thread.pc;
    context.trace(Topic::MteLinux, "CPU %u: signal %d at %#lx", thread.cpu,
                  number, frame.reg(guest::Pc));

    frame.translateSender();
    if (number == SIGSEGV && innermost && thread.syncFault) {
        const Pointer pointer = thread.syncFault->address.value_or(Pointer());
        frame.setCode(abi::SegvMteSync);
        frame.setAddress(model::signalAddress(pointer, true, flags));
        frame.describeTagFault(pointer.address(), thread.syncFault->esr);
    } else if (number == SIGBUS && innermost && thread.syncFault) {
        // An alignment fault comes first, and QEMU saw the spoiled address.
        frame.setAddress(
            model::signalAddress(thread.access.pointer, false, flags));
    } else if ((number == SIGSEGV || number == SIGBUS) && faulted &&
               inst->memory) {
        // QEMU drops the top byte, which SA_EXPOSE_TAGBITS asks for.
        const std::uint64_t top_byte =
            thread.access.pointer.bits() - thread.access.pointer.address();
        frame.setAddress(model::signalAddress(
            Pointer(frame.address() | top_byte), false, flags));
    } else if (number == SIGSEGV && thread.raisedAsyncFault) {
        frame.setCode(abi::SegvMteAsync);
        frame.setAddress(
            thread.raisedAsyncFault->address.value_or(Pointer()).bits());
        thread.raisedAsyncFault.reset();
    } else if (number == SIGILL && faulted) {
        frame.setCode(ILL_ILLOPC);
    }

    // An interrupted wait was set to restart. If the handler's action has the
    // call fail instead, step over the SVC.
    const auto wait = innermost
                          ? std::exchange(thread.interrupted, std::nullopt)
                          : std::nullopt;
    if (const auto error = wait ? wait->interruptedBy(process.action(number))
                                : std::nullopt) {
        frame.setReg(guest::Pc, frame.reg(guest::Pc) + InstructionBytes);
        thread.fixup = {0, static_cast<std::uint64_t>(*error), false};
        if (wait->timeLeft.bits())
            guest::write(wait->timeLeft.address(),
                         wait->leftAt(context.clock.wholeNanoseconds()));
    }
}

void
Signals::raiseSyncFault(Thread &thread, const MemoryOperand &operand,
                        const model::Mismatch &mismatch, int protection)
{
    context.trace(Topic::MteCheck, "Fault: %#018lx points to tag %u",
                  mismatch.pointer.bits(), valueOf(mismatch.memoryTag));
    ++context.countersOf(thread.cpu).sync_tag_faults;
    thread.syncFault =
        model::signalFor({Exception::TagCheck, mismatch.pointer,
                          intentOf(thread.access), mismatch.memoryTag},
                         thread.pc);
    thread.needsResume = true;

    // To make QEMU fault, the base register is given an unmapped address. That
    // does not work for a store-exclusive, which would merely fail, nor for
    // SP, which the signal frame needs, nor for a gather. Those lose their
    // page.
    const bool gathers = thread.begun && thread.begun->inst->vector &&
                         thread.begun->inst->vector->parts() > 1;
    if (operand.base >= guest::Sp || gathers ||
        (operand.exclusive && thread.access.writes()))
        return guest::arm(
            model::alignDown(thread.access.pointer.address(), PageBytes),
            protection);
    const std::uint64_t value = guest::reg(operand.base);
    guest::setReg(operand.base, value ^ UnmappedBit);
    thread.fixup = {operand.base, value, false};
}

void
Signals::noteAsyncFault(Thread &thread, Addr pc,
                        const model::Mismatch &mismatch,
                        const model::UserMemory &user)
{
    context.trace(Topic::MteCheck, "Recorded: %#018lx points to tag %u",
                  mismatch.pointer.bits(), valueOf(mismatch.memoryTag));
    const Signal::TagFault fault{pc, mismatch,
                                 context.clock.wholeNanoseconds()};
    if (proposals.logs(fault, user, context.countersOf(thread.cpu)) ||
        thread.asyncFault)
        return;
    thread.asyncFault = fault;
    thread.asyncFaultDue = context.clock.now();
    if (proposals.interrupts())
        thread.budget = 0;
    else
        thread.asyncFaultDue +=
            context.clock.cyclesIn(model::TimerTickNanoseconds);
}

void
Signals::raiseAsyncFault(Thread &thread)
{
    const Signal fault = proposals.signalFor(
        std::exchange(thread.asyncFault, std::nullopt),
        context.clock.wholeNanoseconds(), context.countersOf(thread.cpu));
    thread.asyncFaultDue = Never;
    thread.mte.asyncFaultPending = false;
    if (process.action(SIGSEGV).handler == abi::SignalAction::Ignore)
        return;
    if (!thread.raisedAsyncFault)
        thread.raisedAsyncFault = fault;
    thread.raisedInBlock = thread.needsResume = true;
    // To QEMU this signal is not a fault, so the guest may block it.
    tgkill(getpid(), gettid(), SIGSEGV);
}

Ending
Signals::inferFatalSignal(const Thread &thread)
{
    const Instruction *inst = unfinished(thread);
    if (inst && inst->memory) {
        const Signal fault = accessFault(thread, *inst->memory);
        const bool tag_fault = thread.syncFault && fault.number == SIGSEGV;
        return Ending::signalled(tag_fault ? *thread.syncFault : fault,
                                 thread.pc);
    }
    if (thread.raisedAsyncFault && !thread.sent)
        return Ending::signalled(*thread.raisedAsyncFault, thread.pc);

    Ending unknown = Ending::signalled({0, 0}, thread.pc);
    if (!inst)
        return thread.sent.value_or(unknown);
    if (inst->branch == Branch::None)
        return endingAt(thread.pc, inst->special == Special::Breakpoint
                                       ? Exception::Breakpoint
                                       : Exception::Undefined);
    if (inst->branch < Branch::Indirect)
        return unknown;
    const Addr target = Pointer(thread.target).address();
    return endingAt(target, target % InstructionBytes != 0
                                ? Exception::PcAlignment
                                : Exception::PageFault);
}

} // namespace mtesim::quick
