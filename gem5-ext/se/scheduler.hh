#pragma once

#include <deque>
#include <functional>

#include "se/thread.hh"
#include "sim/eventq.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/**
 * Puts threads to sleep and wakes them.
 *
 * gem5 wakes every CPU in order to drain it, so suspending a CPU is not
 * enough. A thread that is not running is parked: it is sent to a no-op and a
 * system call in the kernel's code page, and each time that call enters the
 * kernel, the thread is either parked again or resumed. Nothing writes another
 * CPU's registers.
 */
class Scheduler
{
  public:
    /** @param parking_place Gives the address of the parking code. */
    Scheduler(System &system, MteSystem &mte,
              std::function<Addr()> parking_place);

    /** Let the first thread run, and park the other CPUs. */
    void boot();
    void transfer(Archive &archive);

    Thread &threadOf(const ThreadContext &tc) { return threads[tc.cpuId()]; }
    ThreadContext &tcOf(const Thread &thread) const
    {
        return *system.threads[thread.cpu];
    }

    Thread *find(int tid);
    Thread *findFree();
    unsigned liveThreads() const;
    /** Whether every live thread waits for another. */
    bool deadlocked() const;

    /** For the calling thread: wait, from within a system call. */
    void sleep(Thread &thread, const Wait &wait);
    /** For the calling thread: stay in the kernel. */
    void park(Thread &thread);
    /** For the calling thread: do nothing for a while, or until a drain. */
    void idle(Thread &thread, unsigned cycles);
    /** For the calling thread, once parked. False if it is parked again. */
    bool resume(Thread &thread);

    void wake(Thread &thread, Wait::Outcome resumption);
    void start(Thread &thread, const Registers &registers);

    std::deque<Thread> threads;

  private:
    System &system;
    const std::function<Addr()> parkingPlace;
    std::deque<EventFunctionWrapper> deadlines, idleEnds;
    std::uint64_t tickets = 0;
};

} // namespace gem5::mte
