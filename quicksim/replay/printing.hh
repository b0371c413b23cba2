#pragma once

#include <iostream>

#include "model/linux/kernel_costs.hh"
#include "quicksim/sampling/recording.hh"
#include "quicksim/timing/context.hh"

/** @file The lines that mtesim/engines/quick/windows.py reads. */

namespace mtesim::quick
{

template <typename Values>
void
printAll(const Values &values)
{
    for (const auto &value : values)
        std::cout << ' ' << value;
}

inline void
printCounterNames(const Context &context)
{
    std::cout << "counters";
    forEachCounter(context.counters, [](const char *name, const char *, auto) {
        std::cout << ' ' << name;
    });
    std::cout << '\n';
}

inline void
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

/** The fields of `Window` in windows.py, which explains them. */
struct WindowLine
{
    double scale, length;
    std::uint64_t timedInstructions, pathInstructions;
    double cycles;
    std::uint64_t instructions;
    Proxies proxies;
    std::vector<double> counters;

    void print() const
    {
        std::cout << "window " << scale << ' ' << length << ' '
                  << timedInstructions << ' ' << pathInstructions << ' '
                  << cycles << ' ' << instructions;
        printAll(proxies.counts);
        printAll(counters);
        std::cout << '\n';
    }
};

} // namespace mtesim::quick
