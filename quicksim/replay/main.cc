#include <algorithm>
#include <ctime>
#include <exception>
#include <iostream>
#include <map>

#include "quicksim/sampling/recording.hh"
#include "quicksim/sampling/replayer.hh"
#include "quicksim/timing/settings_file.hh"

/**
 * @file
 * A program that times a recording's windows on one machine. It reads settings
 * on standard input, as NUL-terminated KEY=VALUE strings. It prints lines for
 * mtesim/engines/quick/windows.py, which estimates the totals.
 */

namespace mtesim::quick
{
namespace
{

template <typename Values>
void
printAll(const Values &values)
{
    for (const auto &value : values)
        std::cout << ' ' << value;
}

/** The slice that stands for the window, if any has instructions. */
std::optional<std::size_t>
sliceToMeasure(const std::vector<Slice> &slices, int lead)
{
    std::optional<std::size_t> chosen;
    for (std::size_t i = 0; i < slices.size(); ++i) {
        if (slices[i].instructions > 0 &&
            (!chosen || static_cast<int>(slices[i].core) == lead))
            chosen = i;
    }
    return chosen;
}

void
printTotals(const RecordedRegion::Totals &totals, Context &context)
{
    const model::KernelCosts costs(context.settings, context.counters);
    std::cout << "region " << totals.whole << ' ' << totals.threaded << ' '
              << context.clock.cyclesIn(totals.idleNanoseconds) +
                     costs.totalOf(totals.kernelOnPath)
              << ' ' << costs.totalOf(totals.kernel) << ' '
              << totals.instructionsOnPath;
    printAll(totals.proxies.counts);
    std::cout << '\n';
}

void
timeRegion(const RecordedRegion &region, const Recording &files,
           Replayer &replayer)
{
    const bool whole = region.totals.whole;
    printTotals(region.totals, replayer.context);
    std::map<Addr, double> profile;
    for (const Station &station : region.stations) {
        const bool first = &station == &region.stations.front();
        if (first || !whole)
            replayer.warm(files.history(station.number), !first);
        if (!station.hasWindow)
            continue;
        const Window window = files.window(station.number);
        const auto chosen = sliceToMeasure(window.slices, station.lead);
        if (!whole)
            replayer.train(window);
        // No lead-in can precede a marker, since nothing foretells it.
        if (first && region.totals.startsWarm)
            replayer.warmCode(window);
        const auto measured = replayer.time(
            window,
            {whole || first, whole && &station == &region.stations.back(),
             chosen.value_or(0)});

        const Measurement &part = measured[chosen.value_or(0)];
        const bool leads =
            chosen &&
            static_cast<int>(window.slices[*chosen].core) == station.lead;
        // How many times over the measured part would fill its stratum.
        const double scale =
            whole                    ? 1
            : part.instructions == 0 ? 0
            : leads
                ? station.instructions / static_cast<double>(part.instructions)
                : station.length /
                      static_cast<double>(std::max<Cycle>(part.cycles, 1));
        std::uint64_t timed = 0;
        for (const Slice &slice : window.slices)
            timed += slice.instructions;
        std::cout << "window " << scale << ' ' << station.length << ' '
                  << timed << ' ' << (leads ? part.instructions : 0) << ' '
                  << part.cycles << ' ' << part.allInstructions;
        printAll(station.proxies.counts);
        printAll(part.counters);
        std::cout << '\n';
        for (const auto &[pc, cycles] : part.profile)
            profile[pc] += scale * static_cast<double>(cycles);
    }
    for (const auto &[pc, cycles] : profile)
        std::cout << "profile " << pc << ' ' << cycles << '\n';
}

void
replay(const Settings &settings)
{
    const Recording files(settings.text("run.recording"));
    const Recording::Index index = files.index();
    Replayer replayer(settings, index.code);
    std::cout.precision(12);
    std::cout << "counters";
    forEachCounter(replayer.context.counters,
                   [](const char *name, const char *, auto) {
                       std::cout << ' ' << name;
                   });
    std::cout << '\n';
    for (const RecordedRegion &region : index.regions)
        timeRegion(region, files, replayer);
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
