#pragma once

#include <deque>

#include "isa/mte_system.hh"
#include "params/MteRateGuest.hh"
#include "params/MteRateLinux.hh"
#include "se/linux.hh"

namespace gem5::mte
{

/** Only holds the parameters of one process of a rate run. */
class RateGuest : public SimObject
{
  public:
    PARAMS(MteRateGuest);
    using SimObject::SimObject;
};

/**
 * Syscall emulation for a rate run, in which each CPU has its own process. A
 * process stops at each marker and at its limit of instructions, until the
 * configuration script releases it. So the script can begin regions together.
 */
class RateLinux : public Linux, private CoreWatcher
{
  public:
    explicit RateLinux(const MteRateLinuxParams &params);

    void syscall(ThreadContext *tc) override;
    void takeException(ThreadContext *tc, const Exception &cause) override;

    /** @name For the configuration script. Each takes a `cpu_id`. @{ */
    void hold(int cpu) { stop(cpu); }
    /**
     * Go on, until the process has run so many instructions; 0 for any.
     * @param begins Whether its progress is to count from here.
     */
    void release(int cpu, std::uint64_t limit, bool begins);
    /**
     * `stopped`; the `ticks` and the `instructions` from its release until it
     * stopped, or until now; `all_instructions`; `pages_tagged`; `peak_pages`.
     */
    std::map<std::string, std::uint64_t> progressOf(int cpu) const;
    /** The markers passed since the last call, as MteSystem gives them. */
    std::vector<unsigned> takeHintsOf(int cpu);
    std::map<std::string, std::string> endingOf(int cpu) const;
    std::vector<std::string> recordOf(int cpu) const;
    /** @} */

  private:
    struct Moment
    {
        Tick tick;
        std::uint64_t instructions;
    };

    struct Guest
    {
        MteLinuxParams options;
        std::uint64_t instructions = 0, limit = 0;
        std::optional<Moment> stopped{};
        /** When it was last released, or else left the kernel's parking code.
         */
        Moment resumed{};
        bool isResuming = false;
        std::vector<unsigned> markers{};
    };

    void makeKernels() override;
    void retired(int cpu) override;
    void marked(int cpu, model::Marker marker) override;
    void stop(int cpu);
    void stopIfEnded(int cpu);

    std::deque<Guest> guests;
    /** Whether gem5 may be in a folder that one of the processes chose. */
    bool foldersDiffer = false;
};

} // namespace gem5::mte
