#pragma once

#include <optional>

#include "model/arch/exception.hh"
#include "model/arch/tag_memory.hh"
#include "model/linux/linux_abi.hh"

namespace mtesim::model
{

/** One signal on its way to a thread. */
struct Signal
{
    int number;
    /** si_code */
    int code;
    /** si_addr, for a fault. */
    std::optional<Pointer> address{};
    /** The exception syndrome that a handler finds in its context, or 0. */
    std::uint64_t esr = 0;

    /** The access that failed its tag check, for the run's report. */
    struct TagFault
    {
        Addr pc;
        Mismatch mismatch;
        /** For an asynchronous fault, when the access was made. */
        std::int64_t nanoseconds = 0;
    };
    std::optional<TagFault> tagFault{};
};

/**
 * The signal that Linux sends for an exception that it cannot resolve.
 * @param mapped For a page fault, whether the address is mapped at all.
 */
Signal signalFor(const Exception &cause, Addr pc, bool mapped = true);

/**
 * Linux notices an asynchronous fault when the thread next enters the kernel.
 * This period stands for the timer tick, which bounds that delay.
 */
constexpr std::int64_t TimerTickNanoseconds = 1'000'000;

/** A fault's si_addr, for a handler that was installed with `flags`. */
std::uint64_t signalAddress(Pointer pointer, bool tag_fault,
                            std::uint64_t flags);

/** There is no job control, so the signals that would stop do nothing too. */
constexpr bool
isIgnoredByDefault(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG ||
           number == SIGWINCH || number == SIGSTOP || number == SIGTSTP ||
           number == SIGTTIN || number == SIGTTOU;
}

} // namespace mtesim::model
