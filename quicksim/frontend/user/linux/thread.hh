#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <optional>
#include <string>
#include <vector>

#include "model/arch/thread_state.hh"
#include "model/linux/mapping_rules.hh"
#include "quicksim/frontend/register_cache.hh"
#include "quicksim/frontend/user/linux/ending.hh"
#include "quicksim/frontend/user/linux/guest.hh"
#include "quicksim/frontend/user/linux/signal_frame.hh"
#include "quicksim/sampling/gear.hh"

namespace mtesim::quick
{

namespace sys = model::sys;
using model::Exception;
using model::Intent;
using model::Signal;
using model::Wait;

/** The permission that an access needs. */
inline Intent
intentOf(const Access &access)
{
    return access.writes() ? Intent::Write : Intent::Read;
}

/** A value that a register must have when the program next runs. */
struct RegisterFixup
{
    unsigned reg;
    std::uint64_t value;
    /** The value is an instruction's result, and is dropped on a fault. */
    bool isResult;
};

constexpr unsigned CallNumberRegister = 8;

/** A system call, from its SVC until the program goes on. */
struct SystemCall : model::Arguments
{
    /** The call that QEMU is given in place of the program's. */
    std::uint64_t hostNumber = 0;
    std::array<std::uint64_t, 6> hostArgs{};

    /** Set if the call is answered without QEMU. */
    std::optional<std::int64_t> result;
    /** What the guest is told if QEMU's call succeeds, unless QEMU's result.
     */
    std::optional<std::int64_t> resultOnSuccess;
    /** In nanoseconds, for a call that waits on the host. */
    std::optional<std::int64_t> timesOutAt;
    /** The pages that a call changes, and for mremap where they were. */
    model::Range pages{};
    model::Remapping remapping;
    /** The call is to be restarted, after any signal handler. */
    bool restarts = false;
    /** The host may block the call on another of the guest's threads. */
    bool mayBlock = false;

    /** The call's first path, as the guest gave it. */
    std::string path;
    /** The bytes below the stack pointer that the host's paths overwrote. */
    std::vector<char> displaced;
    Addr displacedAt = 0;
};

/** The state of a guest thread, which is reset for each new thread. */
struct GuestThread : model::Task
{
    /** The ID of the host thread on which QEMU runs this thread. */
    pid_t hostTid = 0;
    model::ThreadState mte;

    /** The first site not yet retired, and the last site seen to start. */
    const Site *next = nullptr, *begun = nullptr;
    /** The previous block, if that block ran untimed. */
    const Site *warmedBlock = nullptr;
    /** The PC of `begun`, or where a system call returns to. */
    Addr pc = 0;
    /** What to add to a PC in this block to get its physical address. */
    Addr codeOffset = 0;
    /** Instructions left before the thread yields its turn. */
    int budget = 0;

    /** What a sampled run needs to report of the thread at present. */
    Gear gear = Gear::Skim;
    /** Whether the last block ran without being followed. */
    bool skimming = false;
    /** The number of the thread's gate, and its count when the skim began. */
    unsigned vcpu = 0;
    std::uint64_t countBefore = 0;

    RegisterCache<guest::reg> registers;

    /** The access, page fault and branch target of `begun`. */
    Access access;
    bool pageFault = false;
    Addr target = 0;

    /** In place of those, the accesses of an SVE load or store. */
    struct Part
    {
        Access access;
        bool pageFault;
    };

    std::array<Part, model::VectorAccess::MostParts> parts{};
    /** The address in the exclusive monitor. */
    std::optional<Addr> exclusive;
    std::optional<RegisterFixup> fixup;
    /** The next block must go through Executor::resume. */
    bool needsResume = true;

    SystemCall call;
    Wait wait;
    /** The wait that a signal interrupted, whose deadline a restart keeps. */
    std::optional<Wait> interrupted;

    /** Faults that the emulator has been made to raise. */
    std::optional<Signal> syncFault, raisedAsyncFault;
    /** The first asynchronous fault not yet raised, and its timer tick. */
    std::optional<Signal::TagFault> asyncFault;
    Cycle asyncFaultDue = Never;
    /** A fault was raised in this block, and is not yet delivered. */
    bool raisedInBlock = false;
    /** How the program ends if a signal just sent to this thread is fatal. */
    std::optional<Ending> sent;
};

/** A guest thread, with what the scheduler knows of it. */
struct Thread : GuestThread
{
    enum State : std::uint8_t
    {
        Free,
        /** Set aside for a clone that QEMU has yet to finish. */
        Reserved,
        Runnable,
        /** Able to run, but without a CPU. */
        Queued,
        Waiting,
        /** Blocked in a host call, so another thread took over the turn. */
        BlockedInHost,
    };

    State state = Free;
    std::condition_variable gotTurn;
    /** Tells a wait for the scheduler's lock from a blocking call. */
    std::atomic<bool> acquiringLock{false};
};

} // namespace mtesim::quick
