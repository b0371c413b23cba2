#pragma once

#include <vector>

#include "model/linux/kernel_costs.hh"
#include "quicksim/sampling/pace.hh"
#include "quicksim/sampling/running_time.hh"
#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * Rough time for threads that nothing is timing. Each thread's clock advances
 * at its own pace, in cycles an instruction, and a thread that is woken takes
 * up its waker's time. So slow threads fall behind, and others wait for them.
 *
 * The waits give the critical path: the one thread, at each moment, that the
 * end of the region depends on. A region's cycles are those of that path.
 */
class ThreadClocks
{
  public:
    /** A thread ran in a window, from its opening or from being woken. */
    struct Visit
    {
        std::uint32_t station;
        unsigned core;
        /** How many instructions the thread's slice already had. */
        std::uint32_t offset;
        double pace;
        /** Of the path, up to its next visit. */
        std::uint64_t instructions;
    };

    explicit ThreadClocks(unsigned cores) : threads(cores) {}

    double timeOf(unsigned core) const { return threads[core].time; }
    double paceOf(unsigned core) const { return threads[core].pace.mean(); }
    /** The time of the thread that has got furthest. */
    double latest() const;

    void run(unsigned core, std::uint64_t instructions)
    {
        Thread &thread = threads[core];
        thread.time += static_cast<double>(instructions) * thread.pace.mean();
        thread.path.instructions += instructions;
    }

    /** The thread spends this long in the kernel. */
    void stall(unsigned core, double cycles)
    {
        threads[core].time += cycles;
        threads[core].path.stalled += cycles;
    }

    void start(unsigned core, unsigned parent);
    /** @return Whether the thread had to wait, and so took up the path. */
    bool wake(unsigned core, unsigned waker);
    void sleepUntil(unsigned core, double time);

    /** Adjust a thread's pace to one that a window has shown. */
    void notePace(unsigned core, double pace);
    /** Whether too few of a thread's windows have been timed. */
    bool needsPace(unsigned core) const { return threads[core].pace.unsure(); }

    void visit(unsigned core, std::uint32_t station, std::uint32_t offset);
    std::uint64_t instructionsOnPathTo(unsigned core) const
    {
        return threads[core].path.instructions;
    }
    model::KernelEvents &kernelOnPathTo(unsigned core)
    {
        return threads[core].path.kernel;
    }

    /** The visits on the critical path that leads to a thread, in order. */
    std::vector<Visit> pathTo(unsigned core) const;
    /** `now` is the thread's time in the region. */
    void setMilestone(unsigned core, Cycle now);
    RunningTime runningTimeTo(unsigned core) const;
    void forgetPaths();

  private:
    static constexpr std::size_t None = ~std::size_t{0};

    struct Path
    {
        std::size_t lastVisit = None, lastMilestone = None;
        double stalled = 0;
        std::uint64_t instructions = 0;
        model::KernelEvents kernel{};
    };

    struct Thread
    {
        double time = 0;
        Pace pace;
        Path path;
    };

    struct Link
    {
        Visit visit;
        std::size_t previous;
        std::uint64_t instructionsBefore;
    };

    std::vector<Thread> threads;
    /** All paths, as a tree in which they share their beginnings. */
    std::vector<Link> links;
    /** Another such tree: each milestone, and the index of the one before. */
    std::vector<std::pair<RunningTime::Milestone, std::size_t>> milestones;
};

} // namespace mtesim::quick
