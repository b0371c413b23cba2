#pragma once

#include <atomic>
#include <ctime>
#include <string>
#include <vector>

#include "quicksim/frontend/user/linux/kernel.hh"
#include "quicksim/frontend/user/regions.hh"
#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * The folder through which mtesim's launcher talks to the engine. The launcher
 * writes `settings` and the engine writes `report`, both as NUL-terminated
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

    /** Close some of the guest's descriptors, in case it has used them up. */
    static void freeDescriptors();

    /** Add a flag to the report. */
    void note(const char *flag) { flags.emplace_back(flag); }

    void report(const Stop &stop, const std::vector<Region> &regions,
                const Kernel &kernel) const;

  private:
    struct Progress
    {
        std::atomic<std::uint64_t> instructions, stop;
    };

    const std::string folder;
    Progress *progress;
    std::clock_t started = 0;
    std::vector<std::string> flags;
};

} // namespace mtesim::quick
