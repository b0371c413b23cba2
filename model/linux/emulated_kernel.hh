#pragma once

#include <set>
#include <string>

#include "model/arch/thread_state.hh"
#include "model/linux/guest_record.hh"
#include "model/linux/task.hh"
#include "model/linux/wait.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The base of each engine's kernel. It holds the state of the process that the
 * shared system calls use, and names the services that they need.
 */
class EmulatedKernel
{
  public:
    struct Options
    {
        GuestPaths::Names names;
        /** Where to copy standard input; empty for nowhere. */
        std::string inputLog;
        std::uint64_t seed;
        unsigned cpus;
    };

    EmulatedKernel(const Settings &settings, const Options &options)
        : settings(settings), cpus(options.cpus), paths(options.names),
          record(paths, options.inputLog), seed(options.seed)
    {}
    virtual ~EmulatedKernel() = default;

    /** Simulated time since the run began. */
    virtual std::int64_t nanoseconds() const = 0;
    /** The same moment on the engine's clock, in ticks or in cycles. */
    virtual std::uint64_t engineTime(std::int64_t nanoseconds) const = 0;
    /** Put the thread on `cpu`, which is in a system call, to sleep. */
    virtual void sleep(unsigned cpu, const Wait &wait) = 0;
    /** Wake the threads that waitersToWake() picks. @return How many. */
    virtual int wakeFutex(Addr futex, int count, std::uint32_t bitset) = 0;

    void warnOnce(const std::string &message)
    {
        if (warnings.insert(message).second)
            printWarning(message);
    }

    /** Give a new thread the next ID, and its own sequence of random tags. */
    void assignIdentity(Task &task, ThreadState &mte)
    {
        task.tid = abi::ProcessId + threadsCreated;
        mte.randomStream = randomNumber(seed, threadsCreated++);
        mte.randomsUsed = 0;
    }

    /** The next word for getrandom or AT_RANDOM. The seed fixes them all. */
    std::uint64_t random() { return randomNumber(~seed, randomsUsed++); }

    const Settings &settings;
    const unsigned cpus;
    const GuestPaths paths;
    GuestRecord record;

  protected:
    virtual void printWarning(const std::string &message) = 0;

    int threadsCreated = 0;
    std::uint64_t randomsUsed = 0;

  private:
    const std::uint64_t seed;
    std::set<std::string> warnings;
};

} // namespace mtesim::model
