#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "quicksim/frontend/system/emulator.hh"
#include "quicksim/frontend/system/qemu/internals.hh"
#include "quicksim/frontend/system/qemu/setup.hh"

/**
 * @file
 * The guest's clock. Under -icount, QEMU's virtual clock is icount_get(), and
 * we put readClock() in its place. QEMU still decides when to skip idle time.
 * Only the CPUs' thread changes the clock, so that every run is the same.
 */

namespace mtesim::quick
{

namespace
{

using system::emulator::Pace;

std::atomic<Pace> clockPace = Pace::Stopped;
std::atomic<std::int64_t> guestTime, lastInstructions, lastSkipped;
Job::Progress *sharedProgress;

thread_local bool runsCpus, withinBlock;

std::int64_t
readClock()
{
    if (withinBlock)
        return guestTime;
    const std::int64_t instructions = qemu::icount_get_raw();
    const std::int64_t skipped = qemu::icount_get() - instructions;
    std::int64_t time = guestTime;
    if (clockPace != Pace::Stopped)
        time += skipped - lastSkipped;
    if (clockPace == Pace::Instructions)
        time += instructions - lastInstructions;
    if (runsCpus) {
        sharedProgress->emulated = lastInstructions = instructions;
        sharedProgress->nanoseconds = guestTime = time;
        lastSkipped = skipped;
    }
    return time;
}

} // namespace

void
qemu::takeOverClock(std::uint64_t nanoseconds, Job::Progress &progress)
{
    runsCpus = true;
    guestTime = nanoseconds;
    sharedProgress = &progress;

    // The first entry that is icount_get is get_virtual_clock.
    constexpr unsigned MostEntries = 32;
    using Entry = std::int64_t (*)();
    auto *const table = static_cast<Entry *>(cpus_get_accel());
    Entry *const entry = std::find(table, table + MostEntries, &icount_get);
    if (entry == table + MostEntries)
        throw std::runtime_error("this QEMU's clock is not where we expect");
    *entry = readClock;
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
