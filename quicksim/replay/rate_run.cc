#include "quicksim/replay/rate_run.hh"

#include <llvm/ADT/STLExtras.h>

namespace mtesim::quick
{

namespace
{

/** A sampled run times all of a region that has fewer, over all copies. */
constexpr std::uint64_t FewInstructions = 40'000'000;

bool
canTimeWhole(const Settings &settings, const std::vector<Part> &parts)
{
    std::uint64_t instructions = 0;
    for (const Part &part : parts) {
        const RecordedRegion::Totals &totals = part.region.totals;
        if (!totals.whole)
            return false;
        instructions += totals.instructionsOnPath * part.program.copies.size();
    }
    return !settings.flag("run.sampled") || instructions < FewInstructions;
}

} // namespace

void
timeRateRun(const Settings &settings)
{
    Chip chip(settings);
    printCounterNames(chip.context);
    for (std::size_t region = 0;; ++region) {
        std::vector<Part> parts;
        std::vector<std::size_t> numbers;
        for (auto [number, program] : llvm::enumerate(chip.programs)) {
            if (region < program.index.regions.size()) {
                parts.push_back({program, program.index.regions[region]});
                numbers.push_back(number);
            }
        }
        if (parts.empty())
            return;

        const bool whole = canTimeWhole(settings, parts);
        (whole ? timeWhole : timeInRounds)(chip, parts);
        for (const auto &[number, part] : llvm::zip(numbers, parts)) {
            std::cout << "program " << number << '\n';
            RecordedRegion::Totals totals = part.region.totals;
            totals.whole = whole;
            printTotals(totals, chip.context);
            for (const WindowLine &line : part.lines)
                line.print();
            std::cout << "lag " << part.lag << '\n';
        }
    }
}

} // namespace mtesim::quick
