#pragma once

#include <functional>

#include "model/linux/ending.hh"

namespace mtesim::quick
{

using model::Ending;

/** Why the run stopped, which may be other than the program's own ending. */
struct Stop
{
    /**
     * "exit", "signal", "max-insts" or "interrupted"; or "emulator", if QEMU
     * ended the process. In that case the ending is only a guess, and the
     * process's exit status overrides it.
     */
    const char *cause;
    Ending ending{};

    static Stop after(const Ending &ending)
    {
        return {ending.signal ? "signal" : "exit", ending};
    }
};

/** Writes the results and ends the process. */
using EndRun = std::function<void(const Stop &)>;

} // namespace mtesim::quick
