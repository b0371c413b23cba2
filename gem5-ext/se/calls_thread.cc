#include <sched.h>

#include "model/linux/mte_control.hh"
#include "model/linux/threads.hh"
#include "se/calls.hh"

/** @file System calls that create, end and configure threads. */

namespace gem5::mte
{

namespace
{

Result
sysClone(Call &call)
{
    Thread *child = call.kernel.scheduler.findFree();
    if (const int error = model::checkClone(call, child != nullptr))
        return error;

    child->signals = {call.thread.signals.mask};
    child->asyncFault.reset();
    child->context = {};
    model::inheritFromParent(call, child->task, child->context.mte);
    call.kernel.assignIdentity(child->task, child->context.mte);
    model::reportChildId(call, child->task.tid);

    Registers registers = readRegisters(call.tc);
    registers.x[0] = 0;
    if (call.args[1])
        registers.sp = call.args[1];
    if (call.args[0] & CLONE_SETTLS)
        registers.threadPointer = call.args[3];
    call.kernel.scheduler.start(*child, registers);
    return child->task.tid;
}

Result
sysExitGroup(Call &call)
{
    call.kernel.end(call.thread, Ending::exited(call));
    return std::nullopt;
}

Result
sysExit(Call &call)
{
    Scheduler &scheduler = call.kernel.scheduler;
    if (scheduler.liveThreads() == 1)
        return sysExitGroup(call);
    model::wakeJoiner(call);
    call.thread.state = Thread::Free;
    scheduler.park(call.thread);
    return std::nullopt;
}

} // namespace

CallTable
threadCalls()
{
    return {
        {sys::clone, sysClone},
        {sys::exit, sysExit},
        {sys::exit_group, sysExitGroup},
        {sys::prctl, model::taggedAddressPrctl},
    };
}

} // namespace gem5::mte
