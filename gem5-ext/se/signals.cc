#include "se/signals.hh"

namespace gem5::mte
{

using abi::SignalAction;
using abi::signalBit;

bool
Signals::ignored(int number) const
{
    // There is no job control, so the signals that would stop are ignored too.
    constexpr std::uint64_t Harmless =
        signalBit(SIGCHLD) | signalBit(SIGCONT) | signalBit(SIGURG) |
        signalBit(SIGWINCH) | signalBit(SIGSTOP) | signalBit(SIGTSTP) |
        signalBit(SIGTTIN) | signalBit(SIGTTOU);
    const std::uint64_t handler = action(number).handler;
    return handler == SignalAction::Ignore ||
           (handler == SignalAction::Default &&
            (Harmless & signalBit(number)));
}

void
Signals::setAction(int number, const SignalAction &action)
{
    actions.at(number - 1) = action;
    if (ignored(number)) {
        shared.erase(number);
        for (Thread &thread : scheduler.threads)
            thread.id.pending.erase(number);
    }
}

void
Signals::alert(Thread &thread, int number)
{
    const bool restart =
        thread.wait.restartable && (action(number).flags & SA_RESTART);
    if (thread.state == Thread::Waiting)
        scheduler.wake(thread, restart ? std::nullopt : thread.wait.onSignal);
    else
        thread.context.interrupted = true;
}

void
Signals::send(Thread &thread, const Signal &signal)
{
    const bool blocked = thread.id.signalMask & signalBit(signal.number);
    if (!blocked && ignored(signal.number))
        return;
    thread.id.pending.emplace(signal.number, signal);
    if (!blocked)
        alert(thread, signal.number);
}

void
Signals::sendToProcess(const Signal &signal)
{
    for (Thread &thread : scheduler.threads) {
        if (thread.state != Thread::Free &&
            !(thread.id.signalMask & signalBit(signal.number)))
            return send(thread, signal);
    }
    shared.emplace(signal.number, signal);
}

void
Signals::force(Thread &thread, const Signal &signal)
{
    const std::uint64_t bit = signalBit(signal.number);
    if ((thread.id.signalMask & bit) || ignored(signal.number)) {
        actions.at(signal.number - 1) = {};
        thread.id.signalMask &= ~bit;
    }
    thread.id.pending.insert_or_assign(signal.number, signal);
}

std::uint64_t
Signals::pending(const Thread &thread) const
{
    std::uint64_t mask = 0;
    for (const PendingSignals *set : {&thread.id.pending, &shared}) {
        for (const auto &[number, signal] : *set)
            mask |= signalBit(number);
    }
    return mask;
}

std::optional<Signal>
Signals::take(Thread &thread)
{
    for (PendingSignals *set : {&thread.id.pending, &shared}) {
        for (auto entry = set->begin(); entry != set->end();) {
            if (thread.id.signalMask & signalBit(entry->first)) {
                ++entry;
                continue;
            }
            const Signal signal = entry->second;
            entry = set->erase(entry);
            if (!ignored(signal.number))
                return signal;
        }
    }
    return std::nullopt;
}

Signal
signalFor(const Exception &cause, Addr pc, bool mapped)
{
    const auto abort = [&cause](std::uint64_t status) {
        const std::uint64_t type =
            cause.intent == Intent::Execute ? 0x20 : 0x24;
        const std::uint64_t write = cause.intent == Intent::Write ? 1 : 0;
        return type << 26 | 1 << 25 | write << 6 | status;
    };
    const model::Pointer here(pc);

    switch (cause.kind) {
    case Exception::PageFault:
        return {SIGSEGV, mapped ? SEGV_ACCERR : SEGV_MAPERR, cause.pointer,
                abort(mapped ? 0x0f : 0x07)};
    case Exception::TagCheck:
        return {SIGSEGV, abi::SegvMteSync, cause.pointer, abort(0x11),
                Signal::TagFault{pc, {cause.pointer, cause.memoryTag}}};
    case Exception::Alignment:
    case Exception::SpAlignment:
        return {SIGBUS, BUS_ADRALN, cause.pointer,
                cause.kind == Exception::Alignment ? abort(0x21) : 0};
    case Exception::PcAlignment:
        return {SIGBUS, BUS_ADRALN, here};
    case Exception::Breakpoint:
        return {SIGTRAP, TRAP_BRKPT, here};
    default:
        return {SIGILL, ILL_ILLOPC, here};
    }
}

} // namespace gem5::mte
