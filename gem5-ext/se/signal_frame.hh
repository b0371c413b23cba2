#pragma once

#include "se/thread.hh"
#include "se/user_memory.hh"

/** @file arm64 Linux's rt_sigframe. */

namespace gem5::mte
{

struct HandlerCall
{
    const Signal &signal;
    const abi::SignalAction &action;
    int pid;
    /** Where the handler returns, unless its action has a restorer. */
    Addr trampoline;
};

/** Save the thread on its stack and enter a handler. False if it won't fit. */
bool enterHandler(ThreadContext &tc, Thread &thread, const UserMemory &user,
                  const HandlerCall &call);

/** rt_sigreturn. False if the frame is bad. */
bool leaveHandler(ThreadContext &tc, Thread &thread, const UserMemory &user);

} // namespace gem5::mte
