#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <optional>
#include <string>
#include <vector>

#include "model/linux/linux_rules.hh"
#include "quicksim/frontend/user/linux/ending.hh"
#include "quicksim/frontend/user/linux/rollback.hh"
#include "quicksim/frontend/user/site.hh"

namespace mtesim::quick
{

namespace abi = model::abi;

/** A value that a register must have when the program next runs. */
struct Repair
{
    unsigned reg;
    std::uint64_t value;
    /** It is an instruction's result, so void if that faults. */
    bool isResult;
};

constexpr unsigned CallNumberRegister = 8;

/** A system call, from its SVC until the program goes on. */
struct SystemCall
{
    std::uint64_t number = 0;
    std::array<std::uint64_t, 6> args{};
    /** What the emulator is given in their place. */
    std::uint64_t hostNumber = 0;
    std::array<std::uint64_t, 6> hostArgs{};

    /** Set if we answer it ourselves. */
    std::optional<std::int64_t> result;
    /** It is to be made again, after any signal handler. */
    bool restarts = false;
    /** The host may keep it waiting for another of the guest's threads. */
    bool mayBlock = false;

    /** Its first path, as the guest gave it. */
    std::string path;
    /** What lay below the stack pointer, where the host's paths now are. */
    std::vector<char> displaced;
    Addr displacedAt = 0;

    int integer(unsigned index) const { return static_cast<int>(args[index]); }
    Pointer pointer(unsigned index) const { return Pointer(args[index]); }
};

/** What a sleeping thread waits for. */
struct Wait
{
    std::optional<Addr> futex;
    std::uint32_t bitset = 0;
    Cycle deadline = Never;
    std::int64_t onDeadline = 0;
    /** Waiters are woken in the order of these. */
    std::uint64_t ticket = 0;
};

/** What belongs to one of the guest's threads, and ends with it. */
struct ThreadLife
{
    /** The host's ID for it, and the one that the guest is told. */
    pid_t tid = 0, guestTid = 0;
    model::ThreadState mte;
    std::uint64_t taggedAddrCtrl = 0;
    Pointer clearTid;

    /** In its block: the first not yet retired, and the last seen to start. */
    const Site *next = nullptr, *begun = nullptr;
    /** The block before, if it was run untimed. */
    const Site *warmedBlock = nullptr;
    /** The PC of `begun`, or where a system call returns to. */
    Addr pc = 0;
    /** What to add to a PC in this block to find it in physical memory. */
    Addr codeOffset = 0;
    /** Instructions until it next makes way. */
    int budget = 0;

    /** Registers as last read, since that is slow, and those still so. */
    std::array<std::uint64_t, Sp + 1> registers{};
    RegisterSet known = 0;

    /** Of `begun`: its access, whether that met a new page, or its target. */
    Access access;
    bool pageFault = false;
    Addr target = 0;
    std::optional<Addr> exclusive;
    std::optional<Repair> repair;
    std::optional<Rollback> rollback;
    /** The next block does not simply follow a branch. */
    bool unusual = true;

    SystemCall call;
    Wait wait;
    /** The wait that a signal interrupted, which may be taken up again. */
    std::optional<Wait> interrupted;

    /** Faults that the emulator has been made to raise. */
    std::optional<Signal> syncFault, raisedAsyncFault;
    /** The first mismatch that is yet to be raised, and when it must be. */
    std::optional<Signal> asyncFault;
    Cycle asyncFaultDue = Never;
    /** One was raised in this block, so it has not been delivered. */
    bool raisedInBlock = false;
    /** The signal that its last system call sent. */
    std::optional<Signal> sent;
};

/** A CPU, and the thread that has it. */
struct Thread : ThreadLife
{
    enum State : std::uint8_t
    {
        Free,
        /** Being made, by another thread's clone. */
        Reserved,
        Runnable,
        Waiting,
        /** Blocked in the host, so that others went on without it. */
        Away,
    };

    unsigned cpu = 0;
    State state = Free;
    std::condition_variable turnCame;
    /** It may be asleep, but only on the scheduler's own lock. */
    std::atomic<bool> knocking{false};
};

} // namespace mtesim::quick
