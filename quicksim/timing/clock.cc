#include "quicksim/timing/clock.hh"

#include <algorithm>

namespace mtesim::quick
{

Clock::~Clock()
{
    for (Event &event : events) {
        if (event.finish)
            event.finish(event.action.data(), false);
    }
}

Clock::Event &
Clock::schedule(Cycle delay)
{
    Event &event =
        spare ? *std::exchange(spare, spare->next) : events.emplace_back();
    const Cycle when = current + delay;
    const unsigned slot = when % WheelCycles;
    const bool near = delay < WheelCycles;
    if (near)
        occupied[slot / WordBits] |= 1ULL << slot % WordBits;
    List &list = near ? wheel[slot] : distant[when];
    event.next = nullptr;
    (list.head ? list.tail->next : list.head) = &event;
    list.tail = &event;
    first = std::min(first, when);
    return event;
}

[[gnu::noinline]] void
Clock::runFirstCycle()
{
    current = first;
    // A distant event was set before any of the wheel's for the same cycle.
    if (!distant.empty() && distant.begin()->first == current) {
        run(distant.begin()->second);
        distant.erase(distant.begin());
    }
    const unsigned slot = current % WheelCycles;
    run(wheel[slot]);
    occupied[slot / WordBits] &= ~(1ULL << slot % WordBits);
    first = std::min(firstInWheel(),
                     distant.empty() ? Never : distant.begin()->first);
}

void
Clock::run(List &list)
{
    while (Event *event = list.head) {
        list.head = event->next;
        std::exchange(event->finish, nullptr)(event->action.data(), true);
        event->next = std::exchange(spare, event);
    }
}

Cycle
Clock::firstInWheel() const
{
    for (Cycle cycle = current; cycle < current + WheelCycles;
         cycle = (cycle | (WordBits - 1)) + 1) {
        const unsigned slot = cycle % WheelCycles;
        if (const std::uint64_t rest =
                occupied[slot / WordBits] >> slot % WordBits)
            return cycle + __builtin_ctzll(rest);
    }
    return Never;
}

} // namespace mtesim::quick
