#pragma once

#include <deque>
#include <functional>

#include "model/linux/emulated_kernel.hh"
#include "se/thread.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/**
 * Moves threads on and off the CPUs, as the kernel's RunQueue decides.
 *
 * gem5 wakes every CPU in order to drain it, so suspending a CPU is not
 * enough. A CPU whose thread has left is parked: it is sent to a no-op and a
 * system call in the kernel's code page, and each time that call enters the
 * kernel, the CPU either loads a thread or is parked again. Nothing writes
 * another CPU's registers.
 */
class Scheduler
{
  public:
    /**
     * @param first_cpu The `cpu_id` of the CPU that the process calls 0.
     * @param parking_place Gives the address of the parking code.
     */
    Scheduler(System &system, int first_cpu, MteSystem &mte,
              model::EmulatedKernel &kernel, model::ProcessSignals &signals,
              std::function<Addr()> parking_place);

    /** Let the first thread run, and park the other CPUs. */
    void boot();
    void transfer(Archive &archive);

    /** The thread that is Running on a CPU, or Ready to. May be null. */
    Thread *threadOn(unsigned cpu) const
    {
        return static_cast<Thread *>(runQueue.on(cpu));
    }

    Thread *threadOn(const ThreadContext &tc) const
    {
        return threadOn(tc.cpuId() - firstCpu);
    }

    ThreadContext &tcOf(unsigned cpu) const
    {
        return *system.threads[idOf(cpu)];
    }

    ThreadContext &tcOf(const Thread &thread) const
    {
        return tcOf(thread.cpu);
    }

    Thread *find(int tid) const
    {
        return static_cast<Thread *>(runQueue.find(tid));
    }

    unsigned liveThreads() const { return runQueue.tasks().size(); }
    /** Whether every live thread waits for another. */
    bool deadlocked() const;

    /** @name For the calling thread @{ */
    /** Wait, from within a system call. */
    void sleep(Thread &thread, const Wait &wait);
    void exit(Thread &thread);
    /** Give up the CPU if the thread's time slice is over. */
    void preemptIfDue(Thread &thread);
    /** Stop, but keep the CPU, which loads the thread again once activated. */
    void suspend(Thread &thread);
    /** Do nothing for a while, or until a drain. */
    void idle(Thread &thread, unsigned cycles);
    /** @} */

    /** For the calling CPU: stay in the kernel. */
    void park(ThreadContext &tc);
    /** For the calling CPU, once parked: run the thread that is Ready. */
    void load(Thread &thread);

    /** A blank thread, for clone to fill in and to make ready. */
    Thread &create();
    /** Give a thread a CPU, or else queue it. */
    void makeReady(Thread &thread);
    void wake(Thread &thread, Wait::Outcome outcome);

    std::deque<Thread> threads;

  private:
    int idOf(unsigned cpu) const { return firstCpu + static_cast<int>(cpu); }

    Thread &append();
    void save(Thread &thread, Thread::State next_state);
    /** Save the calling thread, and pass its CPU on. */
    void unload(Thread &thread, Thread::State next_state);
    void planPreemption();
    void interruptPreempted();

    System &system;
    const int firstCpu;
    MteSystem &mte;
    model::EmulatedKernel &kernel;
    model::RunQueue &runQueue;
    model::ProcessSignals &signals;
    const std::function<Addr()> parkingPlace;
    /** For each CPU. */
    std::deque<EventFunctionWrapper> idleEnds;
    EventFunctionWrapper preemption;
    std::uint64_t tickets = 0;
};

} // namespace gem5::mte
