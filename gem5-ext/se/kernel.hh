#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/linux/guest_record.hh"
#include "model/linux/kernel_costs.hh"
#include "params/MteLinux.hh"
#include "se/address_space.hh"
#include "se/scheduler.hh"
#include "se/signals.hh"
#include "se/user_memory.hh"
#include "sim/process.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/** How the program ended. */
struct Ending
{
    int status;
    /** If it was killed: by what, and where. */
    std::optional<Signal> signal{};
    Addr pc = 0;
    /** If the kernel killed it for a reason of its own. */
    std::string reason{};
};

/** The state of one Linux process, and the ways in and out of its kernel. */
class Kernel
{
  public:
    /** @param stock_call Runs gem5's emulation of the call in the registers.
     */
    Kernel(const MteLinuxParams &params, System &system, SEWorkload &workload,
           std::function<void(ThreadContext *)> stock_call);

    /** Begin the program that gem5 has loaded. */
    void boot();
    /** Save the process, or restore it in place of booting. */
    void transfer(Archive &archive);
    /** Write what a restored process wrote before its checkpoint. */
    void releaseOutput();

    void systemCall(ThreadContext &tc);
    void exception(ThreadContext &tc, const Exception &cause);
    void noteAsyncFault(ThreadContext &tc, const Signal::TagFault &fault);

    /** End the process, from its thread `caller`. */
    void end(Thread &caller, const Ending &how);
    /** Kill it for a reason of our own, in the call that it is making. */
    void refuse(Thread &caller, const std::string &reason);

    UserMemory userMemory(const Thread &thread)
    {
        return {space, frames.memory, mte.tags, thread};
    }

    /** Give a new thread its identity and its own sequence of random tags. */
    void christen(Thread &thread);

    /** The next of the random numbers that the kernel hands out. */
    std::uint64_t random()
    {
        return model::randomNumber(~params.seed, randomsUsed++);
    }

    const MteLinuxParams &params;
    MteSystem &mte;
    Process &process;
    const std::function<void(ThreadContext *)> stockCall;

    Frames frames;
    AddressSpace space;
    /** The heap: `end` is the program break, and need not be aligned. */
    Range heap;
    /** New mappings go below this. */
    const Addr mmapCeiling;
    std::map<std::pair<dev_t, ino_t>, std::weak_ptr<MappedFile>> mappedFiles;
    /** By descriptor: files whose tags must outlast their mappings. */
    std::map<int, std::shared_ptr<MappedFile>> openTaggableFiles;

    Scheduler scheduler;
    Signals signals;

    const model::GuestPaths paths;
    model::GuestRecord record;

    std::optional<Ending> ending;
    /** Each write on the way to a checkpoint, with its descriptor. */
    std::vector<std::pair<int, std::vector<char>>> heldOutput;

  private:
    /** The page with our few instructions in it, mapped when first needed. */
    Addr codePage();

    /** What Linux does on every entry: look for an asynchronous fault. */
    void enter(Thread &thread);
    /** And on every exit: deliver signals. Then idle for the time owed. */
    void leave(Thread &thread);
    void deliverSignals(Thread &thread);

    bool isTimed() const { return process.system->isTimingMode(); }

    const model::KernelCosts costs;
    int threadsCreated = 0;
    std::uint64_t randomsUsed = 0;
    /** For each CPU, the timer interrupt that will find an async fault. */
    std::deque<EventFunctionWrapper> timerTicks;
};

} // namespace gem5::mte
