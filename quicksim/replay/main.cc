#include <algorithm>
#include <ctime>
#include <exception>
#include <iostream>
#include <map>

#include "quicksim/replay/printing.hh"
#include "quicksim/replay/rate_run.hh"
#include "quicksim/sampling/replayer.hh"
#include "quicksim/timing/settings_file.hh"

/**
 * @file
 * A program that times recorded windows on one machine. It reads settings
 * on standard input, as NUL-terminated KEY=VALUE strings. It prints lines for
 * mtesim/engines/quick/windows.py, which estimates the totals.
 */

namespace mtesim::quick
{
namespace
{

/** The slice whose counters stand for the window. */
std::size_t
sliceToMeasure(const std::vector<Slice> &slices, const Station &station)
{
    std::optional<std::size_t> chosen;
    for (std::size_t i = 0; i < slices.size(); ++i) {
        if (slices[i].instructions > 0 &&
            (!chosen || station.isLedBy(slices[i].core)))
            chosen = i;
    }
    return chosen.value_or(0);
}

/** What a window measured of the critical path. */
struct Sample
{
    Cycle cycles = 0;
    std::uint64_t instructions = 0;
    /** On the threads' clocks. */
    double length = 0;
};

Sample
sumOfLegs(const Window &window, const std::vector<Leg> &legs,
          const std::vector<Measurement> &measured)
{
    Sample sum;
    for (std::size_t i = 0; i < measured.size(); ++i) {
        const auto own = [&](const Leg &leg) {
            return leg.core == window.slices[i].core;
        };
        const auto leg = std::find_if(legs.begin(), legs.end(), own);
        if (leg == legs.end())
            continue;
        sum.cycles += measured[i].legs.cycles;
        sum.instructions += measured[i].legs.instructions;
        sum.length +=
            static_cast<double>(measured[i].legs.instructions) * leg->pace;
    }
    return sum;
}

Sample
sampleOf(const Window &window, const Station &station,
         const Replayer::Options &options,
         const std::vector<Measurement> &measured)
{
    if (!options.legs.empty())
        return sumOfLegs(window, options.legs, measured);
    const Measurement &part = measured[options.profiled];
    if (!station.isLedBy(window.slices[options.profiled].core))
        return {part.cycles, 0, static_cast<double>(part.cycles)};
    return {part.cycles, part.instructions,
            static_cast<double>(part.instructions) * station.path[0].pace};
}

void
printWindow(const Window &window, const Station &station, double scale,
            const Sample &sample, const Measurement &part)
{
    std::uint64_t timed = 0;
    for (const Slice &slice : window.slices)
        timed += slice.instructions;
    WindowLine{scale,
               station.length,
               timed,
               sample.instructions,
               static_cast<double>(sample.cycles),
               part.allInstructions,
               station.proxies,
               {part.counters.begin(), part.counters.end()}}
        .print();
}

void
timeRegion(const RecordedRegion &region, const Recording &files,
           Replayer &replayer)
{
    const bool whole = region.totals.whole;
    printTotals(region.totals, replayer.context);
    std::map<Addr, double> profile;
    std::uint32_t last_end = 0;
    for (const Station &station : region.stations) {
        const bool first = &station == &region.stations.front();
        Window window =
            station.hasWindow ? files.window(station.number) : Window();
        // What the last window has timed must not train anything twice.
        const bool follows = station.hasWindow && !first &&
                             !region.totals.threaded &&
                             window.startLeadInAt(last_end);
        if (first || !(whole || follows))
            replayer.warm(files.history(station.number), !first);
        if (!station.hasWindow)
            continue;
        last_end = window.end;
        if (!whole)
            replayer.train(window);
        // No lead-in can precede a marker, since nothing foretells it.
        if (first && region.totals.startsWarm)
            replayer.warmCode(window);

        Replayer::Options options{whole || first,
                                  whole && &station == &region.stations.back(),
                                  sliceToMeasure(window.slices, station)};
        if (station.path.size() > 1)
            options.legs = legsOf(window, station.path);
        const auto measured = replayer.time(window, options);
        const Sample sample = sampleOf(window, station, options, measured);
        // How many times over the sample would fill its stratum.
        const double scale = whole ? 1
                             : sample.length > 0
                                 ? station.length / sample.length
                                 : 0;
        printWindow(window, station, scale, sample,
                    measured[options.profiled]);
        for (const auto &[pc, cycles] : measured[options.profiled].profile)
            profile[pc] += scale * static_cast<double>(cycles);
    }
    for (const auto &[pc, cycles] : profile)
        std::cout << "profile " << pc << ' ' << cycles << '\n';
}

void
timeOneProcess(const Settings &settings)
{
    const Recording files(settings.text("run.recording"));
    const Recording::Index index = files.index();
    Replayer replayer(settings, index.code);
    printCounterNames(replayer.context);
    for (const RecordedRegion &region : index.regions)
        timeRegion(region, files, replayer);
}

void
replay(const Settings &settings)
{
    std::cout.precision(15);
    if (model::MemoryShare::isRateRun(settings))
        timeRateRun(settings);
    else
        timeOneProcess(settings);
    std::cout << "seconds "
              << static_cast<double>(std::clock()) / CLOCKS_PER_SEC << '\n';
}

} // namespace
} // namespace mtesim::quick

int
main()
{
    try {
        std::ios::sync_with_stdio(false);
        mtesim::quick::replay(mtesim::quick::readSettings(std::cin));
        return 0;
    } catch (const std::exception &error) {
        std::cerr << "mtesim: " << error.what() << '\n';
        return 1;
    }
}
