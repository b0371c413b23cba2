#pragma once

#include <set>
#include <string>

#include "model/arch/thread_state.hh"
#include "model/linux/area_map.hh"
#include "model/linux/guest_record.hh"
#include "model/linux/proposals.hh"
#include "model/linux/run_queue.hh"
#include "model/linux/wait.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** One of a process's virtual memory areas, as either engine describes it. */
struct AreaView
{
    Range range;
    /** PROT_READ, PROT_WRITE and PROT_EXEC. */
    int protection;
    bool tagged, taggable, shared;
    /** False for a shared mapping of a file that is open only for reading. */
    bool mayWrite;
    /** The guest's name for the mapped file, if any, and where in it. */
    std::string file;
    Addr offset;

    bool isPrivateMemory() const { return !shared && file.empty(); }
};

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
        /** Unless it is "off", stacks have tags, and checks start in this
         * mode. */
        std::string stackMode = "off";
    };

    EmulatedKernel(const Settings &settings, const Options &options);
    virtual ~EmulatedKernel() = default;

    /** Simulated time since the run began. */
    virtual std::int64_t nanoseconds() const = 0;
    /** The same moment on the engine's clock, in ticks or in cycles. */
    virtual std::uint64_t engineTime(std::int64_t nanoseconds) const = 0;

    /** Put the thread on `cpu`, which is in a system call, to sleep. */
    virtual void sleep(unsigned cpu, const Wait &wait) = 0;
    /** Wake the threads that waitersToWake() picks. @return How many. */
    virtual int wakeFutex(Addr futex, int count, std::uint32_t bitset) = 0;
    /** A waiting thread's affinity has changed, and it may now get a CPU. */
    virtual void requeue(Task &task) = 0;

    /** The areas that have any part in the range, whole and in order. */
    virtual std::vector<AreaView> areasIn(Range range) const = 0;
    /** How many of the range's pages are in memory. */
    virtual Addr residentPages(Range range) const = 0;
    bool isResident(Addr page) const
    {
        return residentPages({page, page + PageBytes}) > 0;
    }
    /** The most pages that the process has had in memory at a time. */
    virtual std::uint64_t peakPages() const = 0;

    bool tagsStacks() const { return stackMode != "off"; }

    void warnOnce(const std::string &message);
    /**
     * Fail a call that Linux would have made, and tell the user.
     * @param what The part of the call that is not emulated, if not all of it.
     * @return The error, negated.
     */
    int refuse(std::uint64_t number, int error, const std::string &what = "");
    /** Every call's result passes through here. */
    void noteResult(std::uint64_t number, std::int64_t result);

    /** Add a thread, with the next ID and its own sequence of random tags. */
    void assignIdentity(Task &task, ThreadState &mte);

    /**
     * For /proc/self/task/ID/comm, by which a thread names another.
     * @return A descriptor of the host's, whose next write is to be the name.
     */
    int openNameFile(const Task &task);

    /** The next word for getrandom or AT_RANDOM. The seed fixes them all. */
    std::uint64_t random() { return randomNumber(~seed, randomsUsed++); }

    const Settings &settings;
    const unsigned cpus;
    const std::string stackMode;
    const GuestPaths paths;
    GuestRecord record;
    RunQueue runQueue;
    Proposals proposals;

    /** The main thread's stack, down to its limit. */
    Range stack{0, 0};
    /** `end` is the program break, and need not be aligned. */
    Range heap{0, 0};
    /** Where argc is, and after it the arguments and the environment. */
    Addr firstSp = 0;
    std::array<abi::Limit, RLIM_NLIMITS> limits{};

  protected:
    virtual void printWarning(const std::string &message) = 0;

    /** For a checkpoint. The engine transfers the threads. */
    template <typename Archive>
    void transferProcess(Archive &archive)
    {
        archive(record, runQueue, proposals, stack, heap, firstSp, limits,
                threadsCreated, randomsUsed);
    }

  private:
    void takeWrittenNames();

    const std::uint64_t seed;
    int threadsCreated = 0;
    std::uint64_t randomsUsed = 0;
    std::set<std::string> warnings;
    /** Our own descriptors of the files from openNameFile(), by thread ID. */
    std::multimap<int, int> nameFiles;
};

} // namespace mtesim::model
