#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "quicksim/frontend/system/emulator.hh"
#include "quicksim/frontend/system/qemu/internals.hh"
#include "quicksim/frontend/system/qemu/setup.hh"

/**
 * @file
 * The guest's clock. We replace two entries in QEMU's table of accelerator
 * functions: the one that reads the virtual clock, and the one that says
 * whether a CPU is idle. Left to itself, QEMU skips idle time on its main
 * thread, at a moment that depends on the host, and that moment decides which
 * CPU runs next. Here only the CPUs' thread moves the clock.
 */

namespace mtesim::quick
{

namespace
{

using system::emulator::Pace;

Pace clockPace = Pace::Stopped;
std::atomic<std::int64_t> guestTime;
std::int64_t lastInstructions;
Job::Progress *sharedProgress;
int lastCpu;

thread_local bool runsCpus, withinBlock;

std::int64_t
readClock()
{
    if (!runsCpus || withinBlock)
        return guestTime;
    const std::int64_t instructions = qemu::icount_get_raw();
    if (clockPace == Pace::Instructions)
        guestTime += instructions - lastInstructions;
    sharedProgress->emulated = lastInstructions = instructions;
    return sharedProgress->nanoseconds = guestTime;
}

/** QEMU asks this of each halted CPU in turn, until one is not idle. */
bool
staysIdle(qemu::Cpu *cpu)
{
    if (!runsCpus)
        return false;
    if (cpu != qemu::qemu_get_cpu(lastCpu) || clockPace == Pace::Stopped)
        return true;
    const std::int64_t wait =
        qemu::qemu_clock_deadline_ns_all(qemu::VirtualClock, qemu::AnyTimer);
    guestTime += std::max<std::int64_t>(wait, 0);
    return wait < 0;
}

/** The first entry of the table that has this function. */
template <typename Function>
void **
entryOf(Function *function)
{
    constexpr unsigned MostEntries = 32;
    auto **const table = static_cast<void **>(qemu::cpus_get_accel());
    void **const entry = std::find(table, table + MostEntries,
                                   reinterpret_cast<void *>(function));
    if (entry == table + MostEntries)
        throw std::runtime_error("this QEMU's clock is not where we expect");
    return entry;
}

} // namespace

void
qemu::takeOverClock(std::uint64_t nanoseconds, unsigned cpus,
                    Job::Progress &progress)
{
    runsCpus = true;
    guestTime = nanoseconds;
    sharedProgress = &progress;
    lastCpu = static_cast<int>(cpus) - 1;

    // These are get_virtual_clock, and cpu_thread_is_idle.
    *entryOf(icount_get) = reinterpret_cast<void *>(readClock);
    void **const is_idle = entryOf(rr_kick_vcpu_thread) + 1;
    if (*is_idle)
        throw std::runtime_error("this QEMU has a test for idle CPUs already");
    *is_idle = reinterpret_cast<void *>(staysIdle);
}

void
system::emulator::setPace(Pace pace)
{
    clockPace = pace;
}

std::uint64_t
system::emulator::now()
{
    return guestTime.load(std::memory_order_relaxed);
}

void
system::emulator::advanceTo(std::uint64_t nanoseconds)
{
    guestTime.store(std::max(now(), nanoseconds), std::memory_order_relaxed);
}

std::uint64_t
system::emulator::untilTimer()
{
    withinBlock = true;
    const std::int64_t wait =
        qemu::qemu_clock_deadline_ns_all(qemu::VirtualClock, qemu::AnyTimer);
    withinBlock = false;
    return wait < 0 ? Never : wait;
}

} // namespace mtesim::quick
