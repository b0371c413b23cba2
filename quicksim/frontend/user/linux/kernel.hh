#pragma once

#include <map>

#include "model/linux/guest_record.hh"
#include "quicksim/frontend/user/linux/host.hh"
#include "quicksim/frontend/user/linux/scheduler.hh"
#include "quicksim/frontend/user/linux/signals.hh"
#include "quicksim/frontend/user/linux/user_memory.hh"

namespace mtesim::quick
{

/**
 * Stands between the program and the emulator's Linux. It answers the system
 * calls that concern MTE, time or threads, and follows those that map memory.
 */
class Kernel
{
  public:
    Kernel(Context &context, Processor &processor, EndRun end);

    /** Call it before the program's first instruction. */
    void startProgram();

    /** The thread is at an SVC: decide what the emulator will be asked. */
    void intercept(Thread &thread);
    /** The emulator has read the call's registers. This is where it may sleep.
     */
    void enterCall(Thread &thread);
    void leaveCall(Thread &thread, std::int64_t result);

    /** Every clock's reading, from the start of the run. */
    std::int64_t nanoseconds() const
    {
        return context.clock.now() * context.clock.periodPs / 1000;
    }

    UserMemory memoryOf(const Thread &thread)
    {
        return {thread, space, context.tags};
    }

    /** The host's ID for the guest's process, or for one of its threads. */
    std::optional<pid_t> hostIdOf(pid_t guest_id) const;

    Context &context;
    const EndRun end;
    AddressSpace space;
    Scheduler scheduler;
    Signals signals;

    const model::GuestPaths paths;
    model::GuestRecord record;

    Addr heapEnd = 0;
    /** Where the emulator put the first mapping that named no address. */
    Addr mmapFloor = 0;
    std::uint64_t randomWords = 0;
    /** The files that the process was given as descriptors 0, 1 and 2. */
    const std::array<std::optional<host::FileIdentity>, 3> streams;
    /** Files that are mapped shared, and by descriptor those still open. */
    std::map<host::FileIdentity, std::weak_ptr<AddressSpace::SharedFrames>>
        sharedFiles;
    std::map<int, std::shared_ptr<AddressSpace::SharedFrames>> openSharedFiles;
};

} // namespace mtesim::quick
