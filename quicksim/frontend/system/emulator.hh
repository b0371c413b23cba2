#pragma once

#include <cstdint>

#include "model/arch/page_tables.hh"
#include "quicksim/timing/types.hh"

/**
 * @file
 * The system emulator, which runs one virtual CPU at a time. This header and
 * the events that Simulation takes are all that the engine knows of QEMU.
 */

namespace mtesim::quick::system::emulator
{

/** Register numbers after X0 to X30. */
enum Register : std::uint8_t
{
    StackPointer = 31,
    Pc,
    Pstate,
    Sctlr,
    Tcr,
    Ttbr0,
    Ttbr1,
    Mair,
    Vbar,
    Elr,
    Esr,
    Far,
    Tfsre0,
    RegisterCount,
};

/** A register of the CPU that is running. */
std::uint64_t reg(unsigned number);

/** Register `number`, or XZR where that is 31. */
inline std::uint64_t
xOrZero(unsigned number)
{
    return number == 31 ? 0 : reg(number);
}

model::PageTables pageTables();
model::GuestRam ram(Addr bytes);

/**
 * Give the turn to the next CPU. The block that was about to start does not
 * run, and starts again in this CPU's next turn. No destructor is called.
 */
[[noreturn]] void endTurn(unsigned cpu);

/** Have every block translated, and so instrumented, again. */
void retranslate(unsigned cpu);

/** Stop every CPU for good. QEMU's monitor still works. */
void stopCpus(unsigned count);

/** What moves the guest's clock, and with it the guest's timers. */
enum class Pace : std::uint8_t
{
    Stopped,
    /** A nanosecond for each instruction, of whichever CPU. */
    Instructions,
    /** Calls of advanceTo(). */
    Model,
};

/** Unless the clock is stopped, it skips to a timer when every CPU is idle. */
void setPace(Pace pace);

/** In the guest's nanoseconds. */
std::uint64_t now();
void advanceTo(std::uint64_t nanoseconds);
/** The time until the next timer is due; Never if none is set. */
std::uint64_t untilTimer();

} // namespace mtesim::quick::system::emulator
