#include <llvm/ADT/STLExtras.h>

#include <limits>

#include "quicksim/replay/rate_run.hh"

/**
 * @file
 * A sampled region of a rate run. It is timed in rounds. In each, a program's
 * copies take its next few windows, one window to a copy. So the copies are in
 * the same phase of the program, but not in step, as real ones soon are not.
 * A copy that has finished repeats its window, to keep up its load on the
 * memory system until the others have finished too.
 */

namespace mtesim::quick
{

namespace
{

/** However many copies there are, a region has about this many rounds. */
constexpr std::size_t FewestRounds = 8;
/**
 * A copy that has been measured rests if it misses less than this fraction as
 * often as the mean. Such copies run the most instructions, to the least
 * effect.
 */
constexpr double NegligibleLoad = 0.25;
/** The unit of a DatedHistory's times. */
constexpr double CyclesATick = 1024;

/** A window of one round, and what the copies that had it took. */
struct DueWindow
{
    const Station &station;
    std::shared_ptr<const Window> window;
    DatedHistory history;
    std::uint32_t when;
    Tally took{};
    unsigned copies = 0;
};

/** A program's windows, which the rounds take in order. */
class WindowQueue
{
  public:
    WindowQueue(Part &part, std::size_t depth)
        : part(part), warmedUntil(part.program.copies.size()), depth(depth),
          stations(part.region.stations),
          width(std::clamp<std::size_t>((stations.size() + FewestRounds - 1) /
                                            FewestRounds,
                                        1, part.program.copies.size()))
    {}

    bool finished() const { return next == stations.size(); }

    /** When the program would be, after a round with all its copies. */
    double reach() const
    {
        double length = 0;
        for (std::size_t i = next; i < std::min(next + width, stations.size());
             ++i)
            length += stations[i].length;
        return cycles + pace * length;
    }

    /** Take the windows that begin by then, with the history of each. */
    void advanceTo(double horizon);
    /** Record the round's windows, and learn the program's pace from them. */
    void conclude(const Chip &chip, const Tally &shared);

    Part &part;
    std::deque<DueWindow> due;
    /** The program's estimated time at the start of its next window. */
    double cycles = 0;
    bool hasBegun = false;
    /** For each copy, the time of the first touches that it has yet to see. */
    std::vector<std::uint32_t> warmedUntil;

  private:
    const std::size_t depth;
    const std::vector<Station> &stations;
    const std::size_t width;
    std::size_t next = 0;
    /** Cycles for each unit of a station's length. */
    double pace = 1;
    /** As `cycles`, but never corrected, so that it cannot go back. */
    double historyCycles = 0;
    /** The touches of the last round, of which most copies saw only some. */
    DatedHistory lastRound;
};

void
WindowQueue::advanceTo(double horizon)
{
    due.clear();
    DatedHistory recent, both;
    double when = cycles;
    for (; !finished() && due.size() < width && when <= horizon; ++next) {
        const Station &station = stations[next];
        const auto ticks = static_cast<std::uint32_t>(
            static_cast<std::uint64_t>(historyCycles / CyclesATick));
        if (recent.empty() && both.empty())
            both.swap(lastRound);
        for (const Touch &touch : part.program.files.history(station.number)) {
            recent.push_back({touch, ticks, false});
            both.push_back(recent.back());
        }
        if (recent.size() > 2 * depth)
            compact(recent, depth);
        when += pace * station.length;
        historyCycles += pace * station.length;
        if (!station.hasWindow)
            continue;

        auto window = std::make_shared<const Window>(
            part.program.files.window(station.number));
        const Slice &slice = window->slices.front();
        if (slice.instructions <= slice.warmUp)
            continue;
        compact(both, depth);
        DatedHistory history = both;
        for (const LateTouch &late : window->leadIn)
            history.push_back({late.touch, ticks, false});
        due.push_back({station, std::move(window), std::move(history), ticks});
    }
    if (!recent.empty() || !both.empty()) {
        compact(recent, depth);
        lastRound = due.empty() ? both : recent;
    }
}

void
WindowQueue::conclude(const Chip &chip, const Tally &shared)
{
    double spent = 0, length = 0;
    for (const DueWindow &own : due) {
        const Slice &slice = own.window->slices.front();
        const std::uint32_t measured = slice.instructions - slice.warmUp;
        const double scale = own.station.length / measured;
        Tally mean;
        mean.add(own.took, 1.0 / own.copies);
        part.lines.push_back({scale, own.station.length,
                              std::uint64_t{own.copies} * slice.instructions,
                              measured, mean.cycles, measured,
                              own.station.proxies,
                              chip.countersOf(mean, shared)});
        spent += scale * mean.cycles;
        length += own.station.length;
    }
    cycles += spent;
    if (length > 0)
        pace = spent / length;
}

/** What one core does in a round. */
struct CoreTask
{
    bool plays = false;
    /** Null once the copy has been measured, or if it is only a load. */
    DueWindow *window = nullptr;
    std::optional<Tally> began{};
};

/** Give out the windows, and warm the machine for them. */
std::vector<CoreTask>
assignWindows(Chip &chip, std::deque<WindowQueue> &queues, double now)
{
    std::vector<CoreTask> tasks(chip.copies.size());
    std::vector<Chip::Warming> warmings;
    for (WindowQueue &queue : queues) {
        queue.hasBegun |= !queue.due.empty();
        for (auto [number, copy] :
             llvm::enumerate(queue.part.program.copies)) {
            CoreTask &task = tasks[copy->core];
            if (queue.due.empty()) {
                task.plays = queue.hasBegun && queue.cycles > now;
                continue;
            }
            task = {true, &queue.due[number % queue.due.size()]};
            const auto is_known =
                [until = queue.warmedUntil[number]](const LateTouch &late) {
                    return late.when < until;
                };
            warmings.push_back(
                {*copy,
                 llvm::ArrayRef(task.window->history).drop_while(is_known),
                 task.window->when});
            queue.warmedUntil[number] = task.window->when + 1;
        }
    }
    chip.warm(warmings, true);
    for (Copy &copy : chip.copies) {
        if (const DueWindow *own = tasks[copy.core].window)
            copy.play(own->window);
        else if (tasks[copy.core].plays)
            copy.rewind();
    }
    return tasks;
}

void
timeRound(Chip &chip, std::vector<CoreTask> tasks)
{
    auto unmeasured = llvm::count_if(
        tasks, [](const CoreTask &task) { return task.window; });
    const auto players =
        llvm::count_if(tasks, [](const CoreTask &task) { return task.plays; });
    const auto meanMissRate = [&, start = chip.context.clock.now(),
                               earlier = chip.l2Misses] {
        return static_cast<double>(chip.l2Misses - earlier) /
               static_cast<double>((chip.context.clock.now() - start + 1) *
                                   players);
    };
    const auto feed = [&](unsigned core) {
        CoreTask &task = tasks[core];
        Copy &copy = chip.copies[core];
        if (!task.plays)
            return false;
        const Slice &slice = copy.slice();
        if (task.window && !task.began && copy.fed() >= slice.warmUp)
            task.began = copy.soFar();
        if (!copy.hasMore()) {
            if (task.window && task.began) {
                task.window->took.add(copy.soFar().since(*task.began));
                ++std::exchange(task.window, nullptr)->copies;
                --unmeasured;
            }
            task.plays = copy.missRate() > NegligibleLoad * meanMissRate();
            if (!task.plays)
                return false;
            copy.rewind();
        }
        copy.feed(task.window && !task.began ? slice.warmUp
                                             : slice.instructions);
        return true;
    };
    chip.processor.runFed(feed, [&] { return unmeasured == 0; });
}

} // namespace

void
timeInRounds(Chip &chip, std::vector<Part> &parts)
{
    constexpr double Forever = std::numeric_limits<double>::infinity();
    std::deque<WindowQueue> queues;
    for (Part &part : parts)
        queues.emplace_back(part, chip.depthFor(part.program));
    while (!llvm::all_of(queues, std::mem_fn(&WindowQueue::finished))) {
        // Different programs keep pace with one another in estimated time.
        double now = Forever, horizon = Forever;
        for (const WindowQueue &queue : queues) {
            if (!queue.finished()) {
                now = std::min(now, queue.cycles);
                horizon = std::min(horizon, queue.reach());
            }
        }
        for (WindowQueue &queue : queues)
            queue.advanceTo(horizon);
        std::vector<CoreTask> tasks = assignWindows(chip, queues, now);

        chip.processor.setTiming(true);
        const Tally before = chip.sharedSoFar();
        timeRound(chip, std::move(tasks));
        const Tally shared = chip.sharedSoFar().since(before);
        for (WindowQueue &queue : queues)
            queue.conclude(chip, shared);
    }
}

} // namespace mtesim::quick
