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
    case 100: // get_robust_list
    case 118: // sched_setparam
    case 119: // sched_setscheduler
    case 120: // sched_getscheduler
    case 121: // sched_getparam
    case 127: // sched_rr_get_interval
    case 129: // kill
    case 130: // tkill
    case 138: // rt_sigqueueinfo
    case 155: // getpgid
    case 156: // getsid
    case 261: // prlimit64
    case 270: // process_vm_readv
    case 271: // process_vm_writev
    case 274: // sched_setattr
    case 275: // sched_getattr
    case 434: // pidfd_open
        return 0b01;
    case 131: // tgkill
    case 154: // setpgid
    case 240: // rt_tgsigqueueinfo
        return 0b11;
    case 140: // setpriority
    case 141: // getpriority
        return call.integer(0) == PRIO_PROCESS ? 0b10 : 0;
    default:
        return 0;
    }
}

template <int Id>
void
answerId(Kernel &, Thread &, SystemCall &call)
{
    call.result = Id;
}

void
getTid(Kernel &, Thread &thread, SystemCall &call)
{
    call.result = thread.guestTid;
}

void
afterSigtimedwait(Kernel &, Thread &thread, std::int64_t result)
{
    if (result > 0 && thread.call.args[1])
        hideSender(thread.call.pointer(1).address());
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
        {137, {"rt_sigtimedwait", mayBlock, afterSigtimedwait}},
        {155, {"getpgid", answerId<abi::ProcessId>}},
        {156, {"getsid", answerId<abi::ProcessId>}},
        {172, {"getpid", answerId<abi::ProcessId>}},
        {173, {"getppid", answerId<0>}},
        {178, {"gettid", getTid}},
    };
}

} // namespace mtesim::quick
