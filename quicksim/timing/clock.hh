#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/** Simulated time, in the cores' cycles, and what is due to happen in it. */
class Clock
{
  public:
    explicit Clock(double ghz) : periodPs(std::lround(1000 / ghz)) {}

    Cycle now() const { return current; }
    Cycle nextEvent() const { return first; }

    double nanoseconds() const
    {
        return static_cast<double>(current * periodPs) / 1000;
    }

    /** To the nearest cycle. */
    Cycle cyclesIn(double nanoseconds) const
    {
        return std::llround(nanoseconds * 1000 / periodPs);
    }

    /** Events of one cycle happen in the order in which they were set. */
    void after(Cycle delay, Done action)
    {
        if (spare.empty()) {
            spare.push_back(actions.size());
            actions.emplace_back();
        }
        actions[spare.back()] = std::move(action);
        heap.push_back({current + delay, eventsSet++, spare.back()});
        spare.pop_back();
        std::push_heap(heap.begin(), heap.end(), Later());
        first = heap[0].when;
    }

    /** Move on, through every event that is due by then. */
    void advanceTo(Cycle cycle)
    {
        while (nextEvent() <= cycle)
            runNextEvent();
        current = cycle;
    }

    /** Move on until nothing is left to happen. */
    void settle()
    {
        while (!heap.empty())
            runNextEvent();
    }

    const std::uint64_t periodPs;

  private:
    struct Event
    {
        Cycle when;
        std::uint64_t order;
        std::size_t action;
    };

    struct Later
    {
        bool operator()(const Event &a, const Event &b) const
        {
            return a.when != b.when ? a.when > b.when : a.order > b.order;
        }
    };

    [[gnu::noinline]] void runNextEvent()
    {
        std::pop_heap(heap.begin(), heap.end(), Later());
        const Event event = heap.back();
        heap.pop_back();
        first = heap.empty() ? Never : heap[0].when;
        current = event.when;
        const Done action = std::move(actions[event.action]);
        spare.push_back(event.action);
        action();
    }

    Cycle current = 0, first = Never;
    std::uint64_t eventsSet = 0;
    std::vector<Event> heap;
    /** Kept outside the heap, so that its entries stay cheap to move. */
    std::vector<Done> actions;
    std::vector<std::size_t> spare;
};

} // namespace mtesim::quick
