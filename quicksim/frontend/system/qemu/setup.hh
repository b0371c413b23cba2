#pragma once

#include "quicksim/frontend/job.hh"

namespace mtesim::quick::qemu
{

/** Look up the registers' handles, when the first CPU starts. */
void findSystemRegisters();

/**
 * Take over the virtual clock, which then stands at `nanoseconds`. Call this
 * on the thread that runs the CPUs. `progress` is kept up to date.
 */
void takeOverClock(std::uint64_t nanoseconds, unsigned cpus,
                   Job::Progress &progress);

} // namespace mtesim::quick::qemu
