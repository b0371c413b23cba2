#pragma once

#include <atomic>
#include <ctime>
#include <string>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * The folder through which mtesim's launcher talks to the engine. The launcher
 * writes `settings` and the engine writes a Report, both as NUL-terminated
 * KEY=VALUE strings, and both sides map `progress`. No descriptor is kept
 * open, because the guest could see it.
 */
class Job
{
  public:
    explicit Job(std::string folder);

    Settings settings() const;

    /** Loading is over: the CPU time from here on is the simulation's. */
    void noteStart() { started = std::clock(); }

    /** @return False if the user has asked for the run to stop. */
    bool noteProgress(std::uint64_t instructions)
    {
        progress->instructions.store(instructions, std::memory_order_relaxed);
        return progress->stop.load(std::memory_order_relaxed) == 0;
    }

    double hostSeconds() const
    {
        return static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
    }

    /** The shared file, as mtesim/engines/quick/job.py reads it. */
    struct Progress
    {
        std::atomic<std::uint64_t> instructions, stop;
        /** Under a kernel: the guest's time, and all that QEMU has run. */
        std::atomic<std::uint64_t> nanoseconds, emulated;
        /** Those two when a program last returned to user mode. */
        std::atomic<std::uint64_t> userNanoseconds, userEmulated;
        /** Whether the guest waits for the host's input or output. */
        std::atomic<std::uint64_t> inHost;
    };

    const std::string folder;
    Progress *const progress;

  private:
    std::clock_t started = 0;
};

} // namespace mtesim::quick
