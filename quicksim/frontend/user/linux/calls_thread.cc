#include <sched.h>
#include <unistd.h>

#include "quicksim/frontend/user/linux/calls.hh"

/** @file System calls that make, end, configure and signal threads. */

namespace mtesim::quick
{

namespace
{

void
beforePrctl(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const int option = call.integer(0);
    if (option != abi::PrSetTaggedAddrCtrl &&
        option != abi::PrGetTaggedAddrCtrl)
        return;
    const std::int64_t result = model::taggedAddressPrctl(
        call.args, thread.taggedAddrCtrl, thread.mte, kernel.context.settings);
    // The emulator needs the rest, for buffers and for ADDG; it checks
    // nothing.
    if (option == abi::PrSetTaggedAddrCtrl && result == 0)
        call.hostArgs[1] &= ~(abi::PrMteSync | abi::PrMteAsync);
    else
        call.result = result;
}

void
refuse(SystemCall &call, int error, const char *why)
{
    host::warnOnce(why);
    call.result = -error;
}

void
beforeClone(Kernel &kernel, Thread &thread, SystemCall &call)
{
    constexpr std::uint64_t AsThread = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD;
    if ((call.args[0] & AsThread) != AsThread)
        return refuse(call, ENOSYS, "fork is not emulated, and gives ENOSYS");
    Thread *child = kernel.scheduler.reserve(thread);
    if (!child)
        return refuse(
            call, EAGAIN,
            "a thread could not start: each needs a CPU; raise --cpus");
    if (call.args[0] & CLONE_CHILD_CLEARTID)
        child->clearTid = call.pointer(4);
    call.hostArgs[0] &= ~std::uint64_t{
        CLONE_CHILD_CLEARTID | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID};
}

void
afterClone(Kernel &kernel, Thread &thread, std::int64_t result)
{
    const Thread *child = kernel.scheduler.start(result);
    if (!child)
        return;
    const SystemCall &call = thread.call;
    if (call.args[0] & CLONE_PARENT_SETTID)
        guest::write(call.pointer(2).address(), child->guestTid);
    if (call.args[0] & CLONE_CHILD_SETTID)
        guest::write(call.pointer(4).address(), child->guestTid);
    replaceResult(thread, child->guestTid);
}

void
exitGroup(Kernel &kernel, Thread &, SystemCall &call)
{
    kernel.end({"exit", call.integer(0) & 0xff});
}

void
beforeExit(Kernel &kernel, Thread &thread, SystemCall &call)
{
    if (kernel.scheduler.liveThreads() == 1)
        exitGroup(kernel, thread, call);
    if (thread.clearTid.bits() &&
        kernel.memoryOf(thread).write(thread.clearTid, std::int32_t{0}))
        kernel.scheduler.wakeFutex(thread.clearTid.address(), 1);
}

void
setTidAddress(Kernel &, Thread &thread, SystemCall &call)
{
    thread.clearTid = call.pointer(0);
    call.result = thread.guestTid;
}

void
getAffinity(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const std::uint64_t mask = ~0ULL >> (64 - kernel.scheduler.threads.size());
    call.result = call.args[1] < sizeof(mask) ? -EINVAL
                  : kernel.memoryOf(thread).write(call.pointer(2), mask)
                      ? std::int64_t{sizeof(mask)}
                      : -EFAULT;
}

void
getCpu(Kernel &kernel, Thread &thread, SystemCall &call)
{
    const UserMemory memory = kernel.memoryOf(thread);
    call.result = zeroOrFault(
        (!call.args[0] || memory.write(call.pointer(0), thread.cpu)) &&
        (!call.args[1] || memory.write(call.pointer(1), 0U)));
}

void
beforeSigaction(Kernel &kernel, Thread &thread, SystemCall &call)
{
    // Afterwards the old action may have been written over the new.
    const int number = call.integer(0);
    if (!call.args[1] || number < 1 || number > abi::Signals ||
        call.args[3] != sizeof(std::uint64_t))
        return;
    if (const auto action =
            kernel.memoryOf(thread).read<abi::SignalAction>(call.pointer(1)))
        kernel.signals.setAction(number, *action);
    else
        call.result = -EFAULT;
}

void
afterSigaction(Kernel &, Thread &, std::int64_t)
{
    guest::interceptFatalSignals();
}

/** The emulator does not count the one that it holds back for us. */
void
afterSigpending(Kernel &, Thread &thread, std::int64_t result)
{
    const Addr set = thread.call.pointer(0).address();
    if (result == 0 && thread.raisedAsyncFault)
        guest::write(set, guest::read<std::uint64_t>(set).value_or(0) |
                              abi::signalBit(SIGSEGV));
}

/** `tid` is 0 for a signal to the whole process. */
void
send(Kernel &kernel, Thread &sender, pid_t tid, int number)
{
    if (number == 0)
        return;
    for (Thread &thread : kernel.scheduler.threads) {
        if (thread.state == Thread::Free || (tid != 0 && thread.tid != tid))
            continue;
        thread.sent = {number, tid ? SI_TKILL : SI_USER, thread.pc};
        // It sleeps again if it does not take the signal.
        if (thread.state == Thread::Waiting)
            kernel.scheduler.wake(thread, std::nullopt);
        if (number == SIGKILL)
            kernel.end(
                {"signal", 128 + SIGKILL, Signal{number, SI_USER, sender.pc}});
    }
}

void
beforeKill(Kernel &kernel, Thread &thread, SystemCall &call)
{
    // The guest's process group is itself; the host's has mtesim in it.
    if (call.integer(0) == 0 || call.integer(0) == -abi::ProcessId)
        call.hostArgs[0] = getpid();
    if (static_cast<pid_t>(call.hostArgs[0]) < 0)
        call.result = -ESRCH;
    else
        send(kernel, thread, 0, call.integer(1));
}

template <unsigned TidArgument>
void
beforeThreadKill(Kernel &kernel, Thread &thread, SystemCall &call)
{
    if (call.integer(TidArgument) > 0)
        send(kernel, thread, static_cast<pid_t>(call.hostArgs[TidArgument]),
             call.integer(TidArgument + 1));
}

void
refuseExec(Kernel &, Thread &, SystemCall &call)
{
    refuse(call, ENOSYS, "exec is not emulated, and gives ENOSYS");
}

void
refuseTimer(Kernel &, Thread &, SystemCall &call)
{
    refuse(call, ENOSYS, "timers are not emulated, and give ENOSYS");
}

template <int Result>
void
always(Kernel &, Thread &, SystemCall &call)
{
    call.result = Result;
}

} // namespace

CallTable
threadCalls()
{
    return {
        {SysExit, {"exit", beforeExit}},
        {94, {"exit_group", exitGroup}},
        {96, {"set_tid_address", setTidAddress}},
        {123, {"sched_getaffinity", getAffinity}},
        {129, {"kill", beforeKill}},
        {130, {"tkill", beforeThreadKill<0>}},
        {131, {"tgkill", beforeThreadKill<1>}},
        {134, {"rt_sigaction", beforeSigaction, afterSigaction}},
        {135, {"rt_sigprocmask"}},
        {136, {"rt_sigpending", nullptr, afterSigpending}},
        {SysSigreturn, {"rt_sigreturn"}},
        {167, {"prctl", beforePrctl}},
        {168, {"getcpu", getCpu}},
        {220, {"clone", beforeClone, afterClone}},
        {221, {"execve", refuseExec}},
        {281, {"execveat", refuseExec}},
        // These would run on the host's clock.
        {85, {"timerfd_create", refuseTimer}},
        {103, {"setitimer", refuseTimer}},
        {107, {"timer_create", refuseTimer}},
        // A thread has a CPU to itself, and every CPU is alike.
        {122, {"sched_setaffinity", always<0>}},
        {124, {"sched_yield", always<0>}},
        {435, {"clone3", always<-ENOSYS>}},
    };
}

} // namespace mtesim::quick
