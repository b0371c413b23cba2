#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/** A signal, and the instruction that is to blame for it. */
struct Signal
{
    int number, code;
    Addr pc;
    std::optional<Pointer> address{};
    /** For a tag check fault. */
    std::optional<model::Tag> memoryTag{};
};

/** Why the run stopped. */
struct Ending
{
    /**
     * "exit", "signal", "max-insts" or "interrupted"; or "emulator", if it was
     * the emulator that ended it. `signal` is then only what was to be
     * expected, and the process's status has the last word.
     */
    const char *cause;
    int status = 0;
    std::optional<Signal> signal{};
    const char *reason = nullptr;

    static Ending killed(Addr pc, const char *reason)
    {
        return {"signal", 128 + SIGKILL, Signal{SIGKILL, SI_KERNEL, pc},
                reason};
    }
};

/** Writes the results and ends the process. */
using EndRun = std::function<void(const Ending &)>;

} // namespace mtesim::quick
