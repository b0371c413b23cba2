#pragma once

#include "quicksim/frontend/system/executor.hh"

namespace mtesim::quick::system
{

/** Close any open region, and report all that an executor has measured. */
void putFindings(Report &report, Executor &executor,
                 const model::Processes &processes);

} // namespace mtesim::quick::system
