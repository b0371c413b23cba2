#pragma once

#include <string>
#include <vector>

#include "model/linux/kernel_costs.hh"
#include "quicksim/sampling/proxies.hh"
#include "quicksim/sampling/slice.hh"
#include "quicksim/sampling/thread_clocks.hh"

namespace mtesim::quick
{

/** A moment at which a window opened. Both of its files bear its number. */
struct Station
{
    std::uint32_t number;
    /** If the window was dropped, the station has only its history. */
    bool hasWindow = true;
    /** Of the stratum, on the threads' clocks. */
    double length = 0;
    /** The critical path through the window. It is empty if its thread slept.
     */
    std::vector<ThreadClocks::Visit> path{};
    /** Of the part of the window that follows the warm-up. */
    Proxies proxies{};

    bool isLedBy(unsigned core) const
    {
        return !path.empty() && path[0].core == core;
    }
};

struct RecordedRegion
{
    struct Totals
    {
        /** One thread's windows hold the whole region, with no gaps. */
        bool whole = false;
        bool threaded = false;
        /** The program ran before the region, and so its code is warm. */
        bool startsWarm = false;
        std::uint64_t instructionsOnPath = 0;
        /** The time in which every thread slept. */
        double idleNanoseconds = 0;
        /** Of all threads, and of those that the region's end waited for. */
        model::KernelEvents kernel, kernelOnPath;
        Proxies proxies;
    };

    Totals totals;
    std::vector<Station> stations;
};

/**
 * The folder in which one execution leaves its windows, for any number of
 * machines to time. The files are images of memory, which only the same build
 * can read: the launcher's manifest has a digest of the build.
 */
class Recording
{
  public:
    explicit Recording(std::string folder) : folder(std::move(folder)) {}

    /** The lines that were used between the previous station and this one. */
    void save(std::uint32_t station, const History &history) const;
    History history(std::uint32_t station) const;
    void dropHistory(std::uint32_t station) const;

    void save(std::uint32_t station, const Window &window) const;
    Window window(std::uint32_t station) const;
    void dropWindow(std::uint32_t station) const;

    struct Index
    {
        std::vector<CodeWord> code;
        std::vector<RecordedRegion> regions;
    };

    void save(const Index &index) const;
    Index index() const;

  private:
    std::string pathOf(std::uint32_t station, const char *suffix) const
    {
        return folder + '/' + std::to_string(station) + suffix;
    }

    const std::string folder;
};

} // namespace mtesim::quick
