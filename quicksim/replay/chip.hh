#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <deque>
#include <vector>

#include "quicksim/replay/copy.hh"
#include "quicksim/replay/printing.hh"

namespace mtesim::quick
{

/** One recording of a rate run, and the copies that play it. */
struct Program
{
    explicit Program(const std::string &folder)
        : files(folder), index(files.index()), code(index.code)
    {}

    const Recording files;
    const Recording::Index index;
    const DecodedCode code;
    std::vector<Copy *> copies;
};

/** A program's part in one region of the run. */
struct Part
{
    Program &program;
    const RecordedRegion &region;
    /** For one copy, with its share of the memory system's counters. */
    std::vector<WindowLine> lines{};
    /** How much longer than the mean the slowest copy took, if that is known.
     */
    double lag = 0;
};

/** A history in which each touch has the time of its station. */
using DatedHistory = std::vector<LateTouch>;

/** The machine of a rate run, with a process on each core. */
class Chip
{
  public:
    explicit Chip(const Settings &settings);

    struct Warming
    {
        Copy &copy;
        llvm::ArrayRef<LateTouch> history;
        /** The time from which the ages of the history's touches count. */
        std::uint32_t now;
    };

    /**
     * Warm with all the histories together, oldest touches first, so that the
     * copies compete for the shared caches as they did in time.
     */
    void warm(const std::vector<Warming> &all, bool prefetches);

    /** How many lines of history it takes to fill a copy's caches. */
    std::size_t depthFor(const Program &program) const;

    /** The memory system's counters, and the misses of all copies. */
    Tally sharedSoFar() const;
    /**
     * The counters of one copy's `own` tally, with its share of the `shared`
     * ones of the same time. The share goes by the misses that caused them.
     */
    std::vector<double> countersOf(const Tally &own,
                                   const Tally &shared) const;

    Context context;
    Processor processor;
    std::deque<Program> programs;
    std::deque<Copy> copies;
    /** Of all copies, so far. */
    std::uint64_t l2Misses = 0;

  private:
    /** For each counter, whether L2 misses cause it, and not L3 misses. */
    std::vector<bool> isOfMesh;
};

} // namespace mtesim::quick
