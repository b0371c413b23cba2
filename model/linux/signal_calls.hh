#pragma once

#include "model/linux/calls.hh"
#include "model/linux/signal_state.hh"

/**
 * @file
 * The system calls that set signal actions, masks and stacks. The quick engine
 * leaves masks and stacks to QEMU, which delivers its signals.
 */

namespace mtesim::model
{

std::int64_t rtSigaction(const Call &call, ProcessSignals &signals);
std::int64_t rtSigprocmask(const Call &call, ThreadSignals &thread);
/** @param sp The caller's stack pointer, which may be on the signal stack. */
std::int64_t sigaltstack(const Call &call, ThreadSignals &thread, Addr sp);

} // namespace mtesim::model
