#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/linux/emulated_kernel.hh"
#include "model/linux/ending.hh"
#include "model/linux/kernel_costs.hh"
#include "params/MteLinux.hh"
#include "se/address_space.hh"
#include "se/call_journal.hh"
#include "se/private_files.hh"
#include "se/scheduler.hh"
#include "se/standard_streams.hh"
#include "se/user_memory.hh"
#include "sim/process.hh"
#include "sim/system.hh"

namespace gem5::mte
{

using model::Ending;

/** The state of one Linux process, and the ways in and out of its kernel. */
class Kernel final : public model::EmulatedKernel
{
  public:
    /**
     * @param stock_call Runs gem5's own emulation of the current call.
     * @param own_cpu In a rate run, the process's CPU. Otherwise it has all.
     */
    Kernel(const MteLinuxParams &params, System &system, SEWorkload &workload,
           std::function<void(ThreadContext *)> stock_call,
           std::optional<int> own_cpu = {});

    /** Begin the program that gem5 has loaded. */
    void boot();
    /** Save the process, or restore it in place of booting. */
    void transfer(Archive &archive);

    void systemCall(ThreadContext &tc);
    void exception(ThreadContext &tc, const Exception &cause);
    void noteAsyncFault(ThreadContext &tc, const Signal::TagFault &fault);

    /** Stop the process at its next branch, until release(). It has one CPU.
     */
    void hold();
    /** @return Whether the process has yet to leave the parking code. */
    bool release();

    /** End the process, from its thread `caller`. */
    void end(Thread &caller, const Ending &how);
    /** Kill the process, and tell the user why. */
    void kill(Thread &caller, const std::string &reason);

    /** Make a signal pending, and interrupt a thread that can take it. */
    void signalThread(Thread &thread, const Signal &signal);
    void signalProcess(const Signal &signal);
    /** rt_sigreturn */
    void returnFromHandler(Thread &thread);

    std::int64_t nanoseconds() const override;
    std::uint64_t engineTime(std::int64_t nanoseconds) const override;
    void sleep(unsigned cpu, const Wait &wait) override;
    int wakeFutex(Addr futex, int count, std::uint32_t bitset) override;
    void requeue(model::Task &task) override;
    std::vector<model::AreaView> areasIn(Range range) const override;

    Addr residentPages(Range range) const override
    {
        return space.residentPages(range);
    }

    std::uint64_t peakPages() const override { return frames.peak(); }

    UserMemory userMemory(const Thread &thread)
    {
        return {space, frames.memory, mte.tags, thread, journal};
    }

    const MteLinuxParams &params;
    MteSystem &mte;
    Process &process;
    const std::function<void(ThreadContext *)> stockCall;

    CallJournal journal;
    Frames frames;
    MappedFiles mappedFiles;
    AddressSpace space;
    /** New mappings go below this. */
    const Addr mmapCeiling;
    /** By descriptor: files whose tags must outlast their mappings. */
    std::map<int, std::shared_ptr<MappedFile>> openTaggableFiles;

    model::ProcessSignals signals;
    Scheduler scheduler;

    std::optional<Ending> ending;

    StandardStreams streams;
    PrivateFiles privateFiles;
    /** The host's files that a checkpoint depends on. */
    model::GuestRecord needs;
    bool changedFolder = false;
    /** The first reason why a recorded run cannot stand for a later run. */
    std::string obstacleToReuse;

  private:
    void printWarning(const std::string &message) override;

    /** The page of the signal trampoline and the parking code. */
    Addr codePage();

    /** What Linux does on every entry: look for an asynchronous fault. */
    void enter(Thread &thread);
    /** On every exit: deliver signals, and then idle for the kernel's time. */
    void leave(Thread &thread);
    void deliverSignals(Thread &thread);
    /** False if the signal frame does not fit on the stack. */
    bool enterHandler(Thread &thread, const Signal &signal);

    bool isTimed() const { return process.system->isTimingMode(); }

    const model::KernelCosts costs;
    bool held = false;
};

} // namespace gem5::mte
