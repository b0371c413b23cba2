#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** Takes the place of a prefetch whose page has no frame. */
inline const Instruction Nothing;

/** No kernel code runs: the pipeline is emptied, and the core idles. */
inline const Instruction InKernel = [] {
    Instruction flush;
    flush.work = Work::Barrier;
    flush.serialises = flush.idles = true;
    return flush;
}();

/** Under a kernel: an interrupt or a fault, which empties the pipeline. */
inline const Instruction ExceptionEntry = [] {
    Instruction entry;
    entry.work = Work::Barrier;
    entry.serialises = entry.notifies = true;
    return entry;
}();

} // namespace mtesim::quick
