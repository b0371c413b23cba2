#pragma once

#include <vector>

#include "quicksim/sampling/slice.hh"
#include "quicksim/sampling/thread_clocks.hh"

namespace mtesim::quick
{

/** Instructions of one slice, which the critical path runs through. */
struct Leg
{
    unsigned core;
    std::uint32_t from, to;
    double pace;
    /** Whether the path comes from another thread, and goes on in another. */
    bool takesOver, handsOver;
};

/**
 * The part of the critical path that a window measures: from the end of the
 * warm-up, for as long as its first thread's slice was to last. If the
 * measurement ended where that thread blocks, the code before a wait would
 * count too much, and the code after one too little.
 */
std::vector<Leg> legsOf(const Window &window,
                        const std::vector<ThreadClocks::Visit> &path);

} // namespace mtesim::quick
