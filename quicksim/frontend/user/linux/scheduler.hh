#pragma once

#include <deque>
#include <mutex>

#include "quicksim/frontend/user/linux/thread.hh"
#include "quicksim/timing/core/processor.hh"

namespace mtesim::quick
{

/**
 * Runs the guest's threads, which are the host's, one at a time: the one whose
 * core wants instructions. So they interleave by simulated time, and in the
 * same way in every run.
 *
 * A thread that has the turn may block in the host, on a pipe or because the
 * emulator wants the others to stop. One of those waiting then takes over.
 */
class Scheduler
{
  public:
    Scheduler(Context &context, Processor &processor, EndRun end);

    /** Held through each of the emulator's events. Waits for the turn. */
    class Turn
    {
      public:
        explicit Turn(Scheduler &scheduler)
            : scheduler(scheduler), locked(scheduler.threaded),
              thread(locked ? scheduler.enter() : *scheduler.holder)
        {}

        ~Turn()
        {
            if (locked)
                scheduler.mutex.unlock();
        }

      private:
        Scheduler &scheduler;
        const bool locked;

      public:
        Thread &thread;
    };

    /** The calling thread, for good: nothing else runs after this. */
    Thread &seize();
    Thread &current() { return *holder; }

    /** Let simulated time, and other threads, run until `demand` is met. */
    void yield(Thread &thread, Processor::Demand demand);

    /** Have the thread sleep from its next `yield`. */
    void sleep(Thread &thread, const Wait &wait);
    /** End a sleep, with its system call's result, or else to restart that. */
    void wake(Thread &thread, std::optional<std::int64_t> result);
    /** @return How many were woken. */
    int wakeFutex(Addr futex, int count, std::uint32_t bitset = ~0U);

    /** A CPU for a new thread, if one is free. */
    Thread *reserve(const Thread &parent);
    /** Start the reserved thread, or give up on it if `tid` is an error. */
    const Thread *start(std::int64_t tid);
    void exit(Thread &thread);
    unsigned liveThreads() const;

    /** The thread is about to call the host, or has done so. */
    void callingHost(const Thread &thread)
    {
        replaceable = thread.call.mayBlock;
    }
    void calledHost();

    std::deque<Thread> threads;
    const std::uint64_t seed;

  private:
    Thread &enter();
    void christen(Thread &thread, pid_t tid);
    Thread *choose(const Thread &after);
    void handTo(Thread *next);
    void await(Thread &thread);

    Context &context;
    Processor &processor;
    const EndRun end;
    std::uint64_t threadsMade = 0, tickets = 0;

    /** Until there is a second thread, nothing below but `holder` is used. */
    bool threaded = false;
    std::mutex mutex;
    std::condition_variable changed;
    /** None if all that could run are blocked in the host. */
    Thread *holder;
    /** Whether the holder has taken up its turn, and could lose it. */
    bool replaceable = false;
    std::uint64_t events = 0;
};

} // namespace mtesim::quick
