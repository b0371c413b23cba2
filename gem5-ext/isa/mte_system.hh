#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/statistics.hh"
#include "isa/lender_link.hh"
#include "isa/operating_system.hh"
#include "isa/refinements.hh"
#include "mem/request.hh"
#include "model/arch/check_controls.hh"
#include "model/arch/markers.hh"
#include "model/arch/tag_memory.hh"
#include "model/linux/thread_accounts.hh"
#include "model/tagstore/line_states.hh"
#include "model/util/counters.hh"
#include "model/util/profile.hh"
#include "model/util/settings.hh"
#include "params/MteSystem.hh"
#include "sim/full_system.hh"
#include "sim/sim_object.hh"

namespace mtesim::model
{
class Tlb;
} // namespace mtesim::model

namespace gem5::mte
{

/** Follows each core apart, where each runs a process of its own. */
class CoreWatcher
{
  public:
    virtual ~CoreWatcher() = default;
    virtual void retired(int cpu_id) = 0;
    virtual void marked(int cpu_id, model::Marker marker) = 0;
};

/** The MTE state of one system, which its cores, memory and kernel share. */
class MteSystem : public SimObject
{
  public:
    explicit MteSystem(const MteSystemParams &params);

    /** The state of a hardware thread, which outlives a switch of CPUs. */
    struct Context
    {
        model::ThreadState mte;
        /** The kernel wants to be entered at the next branch. */
        bool interrupted = false;
    };

    /** The state of a core's translations, which is not checkpointed. */
    struct Addressing
    {
        /** Null if translation takes no time. */
        model::Tlb *tlb = nullptr;
        /** The pointer tag of the access that is being made. */
        model::Tag pointerTag{};
        /** A booted kernel's settings. Null in syscall emulation. */
        const model::CheckControls *controls = nullptr;
        /** Notes a walk's read, while the caches are bypassed. */
        std::function<void(Addr)> logWalk;
    };

    Context &context(int cpu_id);
    Addressing &addressing(int cpu_id) { return _addressing[cpu_id]; }

    void attach(OperatingSystem &system) { _os = &system; }
    OperatingSystem &os() const { return *_os; }

    Fault fault(const Exception &cause) const
    {
        return std::make_shared<GuestFault>(*_os, cause);
    }

    /** A core retired an instruction. */
    void countInstruction(int cpu_id)
    {
        if (accounts)
            accounts->countInstructions(cpu_id, 1);
        if (watcher)
            watcher->retired(cpu_id);
        if (++_instructions == instructionLimit)
            pause("a thread reached the max instruction count");
    }

    /** Charge an instruction that commits, if profiling is on. */
    void profileCommit(int cpu_id, Addr pc, model::Cycle now)
    {
        if (profile.isEnabled())
            profile.commit(cpu_id, _os->profileKey(cpu_id, pc), now);
    }

    /** A booted guest has set up: count and warm from here on. */
    void startFollowing();

    /** Where a core counts its events. */
    model::Counters &countersOf(int cpu_id) { return coreCounters.at(cpu_id); }

    /** Has the frames that move with their tags, whatever their values. */
    model::TagMemory &framesWithTags()
    {
        return FullSystem ? movingFrames : tags;
    }

    bool isDevice(Addr paddr) const { return paddr >= endOfRam; }

    /** Give control to the configuration script. */
    static void pause(const char *cause = "region boundary");

    /** A core reached a region marker. */
    void mark(int cpu_id, model::Marker marker);

    /**
     * @name For the configuration script
     * gem5 swallows exit events while it drains, so a script that gets control
     * back should ask what has happened rather than go by the event's cause.
     * @{
     */
    std::uint64_t instructions() const { return _instructions; }
    void pauseAtInstruction(std::uint64_t count) { instructionLimit = count; }
    /** The markers passed since the last call, as the numbers of their hints.
     */
    std::vector<unsigned> takeHints() { return std::exchange(markers, {}); }
    /** The same, as true for each beginning and false for each end. */
    std::vector<bool> takeMarkers();
    /** The counters, since statistics were last reset. */
    std::map<std::string, std::uint64_t> counterValues();
    /** See model::ThreadAccounts::take(). The cycles are in ticks. */
    std::vector<std::string> takeThreads();
    /** The cycles at each PC since the last reset, if profiling is on. */
    model::Profile::Cycles takeProfile() { return profile.take(); }
    /** @} */

    void init() override;
    void resetStats() override;
    void preDumpStats() override;

    /** Kernel serialises tags with their frames, and contexts with threads. */
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

    const model::Settings settings;
    const Refinements refinements;
    const bool hasSve, runsM5opsNatively;
    /** Executes the instructions that gem5 lacks. */
    LenderLink lender;
    model::Counters counters;
    /** Each core's own, which go into `counters` later. */
    std::vector<model::Counters> coreCounters;
    /** Null under a booted kernel, which keeps its own. */
    std::unique_ptr<model::ThreadAccounts> accounts;
    /** Null unless this is a rate run. */
    CoreWatcher *watcher = nullptr;
    model::Profile profile;
    model::TagMemory tags;
    model::LineStates lines;
    /** The end of a booted guest's RAM. */
    Addr endOfRam = MaxAddr;
    /** How much of the top of memory holds tags and page tables. */
    Addr reservedBytes = 0;
    /** The core behind each requestor whose requests have no context ID. */
    std::map<RequestorID, unsigned> coreOfRequestor;
    /** While fast-forwarding, accesses do not update the timing model. */
    bool cachesBypassed = false;
    /** Whether accesses that bypass the caches are logged, to warm them. */
    bool warming;

  private:
    /** Bring `counters` up to date. */
    void settle();

    const std::vector<SimObject *> drams;
    model::TagMemory movingFrames;
    OperatingSystem *_os = nullptr;
    std::deque<Context> contexts;
    std::map<int, Addressing> _addressing;
    std::vector<std::unique_ptr<statistics::Value>> stats;

    std::uint64_t _instructions = 0, instructionLimit = 0;
    std::vector<unsigned> markers;
};

} // namespace gem5::mte
