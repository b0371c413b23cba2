#include <sys/resource.h>
#include <unistd.h>

#include "quicksim/frontend/user/linux/calls.hh"

/**
 * @file
 * Process and thread IDs. The guest's are the same in every run, since a
 * program may print one or seed a hash with it, and that changes its cycles.
 */

namespace mtesim::quick
{

namespace
{

/** A bit for each argument of the call that is a process or thread ID. */
unsigned
idArguments(const SystemCall &call)
{
    switch (call.number) {
    case sys::get_robust_list:
    case sys::sched_setparam:
    case sys::sched_setscheduler:
    case sys::sched_getscheduler:
    case sys::sched_getparam:
    case sys::sched_rr_get_interval:
    case sys::kill:
    case sys::tkill:
    case sys::rt_sigqueueinfo:
    case sys::getpgid:
    case sys::getsid:
    case sys::prlimit64:
    case sys::process_vm_readv:
    case sys::process_vm_writev:
    case sys::sched_setattr:
    case sys::sched_getattr:
    case sys::pidfd_open:
        return 0b01;
    case sys::tgkill:
    case sys::setpgid:
    case sys::rt_tgsigqueueinfo:
        return 0b11;
    case sys::setpriority:
    case sys::getpriority:
        return call.integer(0) == PRIO_PROCESS ? 0b10 : 0;
    default:
        return 0;
    }
}

/** The guest leads its own process group and session. */
void
answerOwnId(Kernel &, Thread &, SystemCall &call)
{
    call.result = abi::ProcessId;
}

void
afterSigtimedwait(Kernel &, Thread &thread, std::int64_t result)
{
    if (result > 0 && thread.call.args[1])
        translateSender(thread.call.pointer(1).address());
}

} // namespace

void
translateIds(const Kernel &kernel, SystemCall &call)
{
    const unsigned arguments = idArguments(call);
    for (unsigned i = 0; arguments >> i != 0; ++i) {
        if (!(arguments >> i & 1) || call.integer(i) <= 0)
            continue;
        const auto id = kernel.hostIdOf(call.integer(i));
        if (id)
            call.hostArgs[i] = *id;
        else
            call.result = -ESRCH;
    }
}

CallTable
idCalls()
{
    return {
        {sys::rt_sigtimedwait, {mayBlock, afterSigtimedwait}},
        {sys::getpgid, {answerOwnId}},
        {sys::getsid, {answerOwnId}},
    };
}

} // namespace mtesim::quick
