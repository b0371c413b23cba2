#pragma once

#include "quicksim/replay/chip.hh"

/**
 * @file
 * A rate run: several processes side by side, each on a core of its own. The
 * processes share no memory, so each program is executed and recorded once,
 * and all its copies play that recording.
 */

namespace mtesim::quick
{

/** Time every region, and print each program's lines after "program N". */
void timeRateRun(const Settings &settings);

/** Time all of a region, whose recordings must have no gaps. */
void timeWhole(Chip &chip, std::vector<Part> &parts);

/** Time a region's windows, each on at least one of its program's copies. */
void timeInRounds(Chip &chip, std::vector<Part> &parts);

} // namespace mtesim::quick
