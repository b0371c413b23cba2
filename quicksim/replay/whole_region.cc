#include <map>

#include "quicksim/replay/rate_run.hh"

/** @file A rate run's region, with every instruction of every copy timed. */

namespace mtesim::quick
{

namespace
{

/** A part's windows, each read once for all the copies that are near it. */
class WindowCache
{
  public:
    explicit WindowCache(const Part &part) : part(part) {}

    /** The first window from a station on. Moves `station` past it. */
    std::shared_ptr<const Window> next(std::size_t &station)
    {
        const std::vector<Station> &stations = part.region.stations;
        while (station < stations.size()) {
            const Station &at = stations[station++];
            if (!at.hasWindow)
                continue;
            auto window = loaded[at.number].lock();
            if (!window)
                loaded[at.number] = window = std::make_shared<const Window>(
                    part.program.files.window(at.number));
            if (window->slices.front().instructions > 0)
                return window;
        }
        return nullptr;
    }

  private:
    const Part &part;
    std::map<std::uint32_t, std::weak_ptr<const Window>> loaded;
};

/** A copy's way through the region. */
struct CopyProgress
{
    WindowCache *windows = nullptr;
    std::size_t station = 0;
    Tally began{}, took{};
};

void
warmToStart(Chip &chip, const std::vector<Part> &parts)
{
    std::deque<DatedHistory> histories;
    std::vector<Chip::Warming> all;
    for (const Part &part : parts) {
        DatedHistory &dated = histories.emplace_back();
        const Station &first = part.region.stations.front();
        for (const Touch &touch : part.program.files.history(first.number))
            dated.push_back({touch, 0, false});
        compact(dated, chip.depthFor(part.program));
        for (Copy *copy : part.program.copies)
            all.push_back({*copy, dated, 0});
    }
    chip.warm(all, false);
}

void
summarise(const Chip &chip, Part &part, const std::vector<CopyProgress> &all,
          const Tally &shared)
{
    const std::vector<Copy *> &copies = part.program.copies;
    Tally mean;
    double longest = 0;
    for (const Copy *copy : copies) {
        mean.add(all[copy->core].took, 1 / static_cast<double>(copies.size()));
        longest = std::max(longest, all[copy->core].took.cycles);
    }
    const std::uint64_t length = part.region.totals.instructionsOnPath;
    part.lines.push_back({1, static_cast<double>(length),
                          length * copies.size(), length, mean.cycles, length,
                          part.region.totals.proxies,
                          chip.countersOf(mean, shared)});
    part.lag = longest - mean.cycles;
}

} // namespace

void
timeWhole(Chip &chip, std::vector<Part> &parts)
{
    warmToStart(chip, parts);
    std::deque<WindowCache> caches;
    std::vector<CopyProgress> all(chip.copies.size());
    std::size_t playing = 0;
    for (const Part &part : parts) {
        WindowCache &windows = caches.emplace_back(part);
        std::size_t station = 0;
        const auto first = windows.next(station);
        for (Copy *copy : part.program.copies) {
            if (first && part.region.totals.startsWarm)
                copy->playback.warmCode(*first);
            if (first)
                copy->play(first);
            all[copy->core] = {&windows, station, copy->soFar()};
            ++playing;
        }
    }

    chip.processor.setTiming(true);
    const Tally before = chip.sharedSoFar();
    const auto feed = [&](unsigned core) {
        CopyProgress &own = all[core];
        Copy &copy = chip.copies[core];
        if (!own.windows)
            return false;
        if (!copy.hasMore()) {
            if (auto window = own.windows->next(own.station))
                copy.play(std::move(window));
        }
        if (copy.hasMore()) {
            copy.feed(copy.slice().instructions);
            return true;
        }
        if (chip.processor.core(core).empty()) {
            own.took = copy.soFar().since(own.began);
            own.windows = nullptr;
            --playing;
        }
        return false;
    };
    chip.processor.runFed(feed, [&] { return playing == 0; });

    const Tally shared = chip.sharedSoFar().since(before);
    for (Part &part : parts)
        summarise(chip, part, all, shared);
}

} // namespace mtesim::quick
