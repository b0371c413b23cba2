#include "arch/arm/regs/int.hh"
#include "se/calls.hh"
#include "se/signal_frame.hh"

/** @file System calls that send, mask and handle signals. */

namespace gem5::mte
{

namespace
{

constexpr std::uint64_t MaskBytes = 8;

Result
sysRtSigaction(Call &call)
{
    const int number = call.integer(0);
    if (number < 1 || number > abi::Signals || call.args[3] != MaskBytes)
        return -EINVAL;
    const abi::SignalAction old = call.kernel.signals.action(number);
    if (call.args[1]) {
        auto action = call.user.read<abi::SignalAction>(call.pointer(1));
        if (!action)
            return -EFAULT;
        if (abi::signalBit(number) & abi::Unblockable)
            return -EINVAL;
        action->mask &= ~abi::Unblockable;
        call.kernel.signals.setAction(number, *action);
    }
    return zeroOrFault(!call.args[2] || call.user.write(call.pointer(2), old));
}

Result
sysRtSigprocmask(Call &call)
{
    if (call.args[3] != MaskBytes)
        return -EINVAL;
    std::uint64_t &mask = call.thread.id.signalMask;
    const std::uint64_t old = mask;
    if (call.args[1]) {
        const auto set = call.user.read<std::uint64_t>(call.pointer(1));
        if (!set)
            return -EFAULT;
        switch (call.integer(0)) {
        case SIG_BLOCK:
            mask |= *set;
            break;
        case SIG_UNBLOCK:
            mask &= ~*set;
            break;
        case SIG_SETMASK:
            mask = *set;
            break;
        default:
            return -EINVAL;
        }
        mask &= ~abi::Unblockable;
    }
    return zeroOrFault(!call.args[2] || call.user.write(call.pointer(2), old));
}

Result
sysRtSigpending(Call &call)
{
    return zeroOrFault(call.user.write(
        call.pointer(0), call.kernel.signals.pending(call.thread)));
}

Result
sysRtSigreturn(Call &call)
{
    if (!leaveHandler(call.tc, call.thread, call.user))
        call.kernel.signals.force(call.thread, {SIGSEGV, SI_KERNEL});
    return std::nullopt;
}

Result
sysSigaltstack(Call &call)
{
    constexpr std::uint64_t SmallestStack = 5120;
    abi::SignalStack &stack = call.thread.id.signalStack;
    abi::SignalStack old = stack;
    const bool in_use = stack.holds(call.tc.getReg(ArmISA::int_reg::Sp0));
    if (in_use)
        old.flags = SS_ONSTACK;

    if (call.args[0]) {
        const auto wanted = call.user.read<abi::SignalStack>(call.pointer(0));
        if (!wanted)
            return -EFAULT;
        if (in_use)
            return -EPERM;
        if (wanted->flags == SS_DISABLE)
            stack = {};
        else if (wanted->flags != 0 && wanted->flags != SS_ONSTACK)
            return -EINVAL;
        else if (wanted->size < SmallestStack)
            return -ENOMEM;
        else
            stack = {wanted->base, 0, 0, wanted->size};
    }
    return zeroOrFault(!call.args[1] || call.user.write(call.pointer(1), old));
}

Result
sysKill(Call &call)
{
    const int pid = call.integer(0), number = call.integer(1);
    if (number < 0 || number > abi::Signals)
        return -EINVAL;
    if (pid != 0 && pid != static_cast<int>(call.kernel.process.tgid()))
        return -ESRCH;
    if (number != 0)
        call.kernel.signals.sendToProcess({number, SI_USER});
    return 0;
}

Result
killThread(Kernel &kernel, int tid, int number)
{
    if (number < 0 || number > abi::Signals)
        return -EINVAL;
    Thread *target = kernel.scheduler.find(tid);
    if (!target)
        return -ESRCH;
    if (number != 0)
        kernel.signals.send(*target, {number, SI_TKILL});
    return 0;
}

Result
sysTkill(Call &call)
{
    return killThread(call.kernel, call.integer(0), call.integer(1));
}

Result
sysTgkill(Call &call)
{
    if (call.integer(0) != static_cast<int>(call.kernel.process.tgid()))
        return -ESRCH;
    return killThread(call.kernel, call.integer(1), call.integer(2));
}

} // namespace

CallTable
signalCalls()
{
    return {
        {129, {"kill", sysKill}},
        {130, {"tkill", sysTkill}},
        {131, {"tgkill", sysTgkill}},
        {132, {"sigaltstack", sysSigaltstack}},
        {134, {"rt_sigaction", sysRtSigaction}},
        {135, {"rt_sigprocmask", sysRtSigprocmask}},
        {136, {"rt_sigpending", sysRtSigpending}},
        {139, {"rt_sigreturn", sysRtSigreturn}},
    };
}

} // namespace gem5::mte
