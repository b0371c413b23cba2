#include <sched.h>

#include <vector>

#include "se/calls.hh"

/** @file System calls that create, end and configure threads. */

namespace gem5::mte
{

namespace
{

Result
sysPrctl(Call &call)
{
    return model::taggedAddressPrctl(call.args, call.thread.id.taggedAddrCtrl,
                                     call.thread.context.mte,
                                     call.kernel.mte.settings);
}

Result
sysClone(Call &call)
{
    const std::uint64_t flags = call.args[0];
    constexpr std::uint64_t AsThread = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD;
    if ((flags & AsThread) != AsThread) {
        warn_once("fork is not emulated, and gives ENOSYS.");
        return -ENOSYS;
    }
    Thread *child = call.kernel.scheduler.findFree();
    if (!child) {
        warn_once("A thread could not start: each needs a CPU; raise --cpus.");
        return -EAGAIN;
    }

    child->id = {};
    child->id.taggedAddrCtrl = call.thread.id.taggedAddrCtrl;
    child->id.signalMask = call.thread.id.signalMask;
    child->context = {call.thread.context.mte};
    call.kernel.christen(*child);

    const std::int32_t tid = child->id.tid;
    if (flags & CLONE_PARENT_SETTID)
        call.user.write(call.pointer(2), tid);
    if (flags & CLONE_CHILD_SETTID)
        call.user.write(call.pointer(4), tid);
    if (flags & CLONE_CHILD_CLEARTID)
        child->id.clearTid = call.pointer(4);

    Registers registers = Registers::read(call.tc);
    registers.x[0] = 0;
    if (call.args[1])
        registers.sp = call.args[1];
    if (flags & CLONE_SETTLS)
        registers.threadPointer = call.args[3];
    call.kernel.scheduler.start(*child, registers);
    return tid;
}

Result
sysExitGroup(Call &call)
{
    call.kernel.end(call.thread, {call.integer(0) & 0xff});
    return std::nullopt;
}

Result
sysExit(Call &call)
{
    Scheduler &scheduler = call.kernel.scheduler;
    if (scheduler.liveThreads() == 1)
        return sysExitGroup(call);
    const model::Pointer joined = call.thread.id.clearTid;
    if (joined.bits() && call.user.write(joined, std::int32_t{0}))
        wakeFutex(scheduler, joined.address(), 1);
    call.thread.state = Thread::Free;
    scheduler.park(call.thread);
    return std::nullopt;
}

Result
sysSetTidAddress(Call &call)
{
    call.thread.id.clearTid = call.pointer(0);
    return call.thread.id.tid;
}

Result
sysSchedGetaffinity(Call &call)
{
    const std::size_t cpus = call.kernel.scheduler.threads.size();
    std::vector<std::uint8_t> mask(model::alignUp(cpus, 64) / 8);
    if (call.args[1] < mask.size())
        return -EINVAL;
    for (std::size_t cpu = 0; cpu < cpus; ++cpu)
        mask[cpu / 8] |= 1 << cpu % 8;
    if (!call.user.write(call.pointer(2), mask.data(), mask.size()))
        return -EFAULT;
    return mask.size();
}

Handler
always(const char *name, std::int64_t result)
{
    return {name, [result](Call &) { return result; }};
}

} // namespace

CallTable
threadCalls()
{
    return {
        {93, {"exit", sysExit}},
        {94, {"exit_group", sysExitGroup}},
        {96, {"set_tid_address", sysSetTidAddress}},
        {123, {"sched_getaffinity", sysSchedGetaffinity}},
        {167, {"prctl", sysPrctl}},
        {178, {"gettid", [](Call &call) { return call.thread.id.tid; }}},
        {220, {"clone", sysClone}},
        // A thread has a CPU to itself, and every CPU is alike.
        {122, always("sched_setaffinity", 0)},
        {124, always("sched_yield", 0)},
        // The C library asks for these as a matter of course, and does
        // without.
        {99, always("set_robust_list", -ENOSYS)},
        {293, always("rseq", -ENOSYS)},
        {435, always("clone3", -ENOSYS)},
    };
}

} // namespace gem5::mte
