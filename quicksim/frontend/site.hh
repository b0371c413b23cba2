#pragma once

#include "quicksim/timing/instruction.hh"

namespace mtesim::quick
{

/** A bit for each of X0-X30 and SP. */
using RegisterSet = std::uint32_t;

/**
 * Whether an instruction accesses tags or is a DC operation. The emulator does
 * not report these accesses, as it does ordinary loads and stores.
 */
inline bool
isLineOperation(const Instruction &inst)
{
    constexpr unsigned SystemClass = 0x6a;
    return inst.memory && (inst.tag || inst.word >> 25 == SystemClass);
}

/** An instruction in a translated block. A block's sites are an array. */
struct Site
{
    const Instruction *inst;
    Addr pc;
    /** The number of instructions from this one to the end of the block. */
    unsigned left;
    /** Whether the engine must be called before the instruction runs. */
    bool watched;
    /** The executor's short paths, for instructions with nothing special. */
    enum class Path : std::uint8_t
    {
        General,
        /** Arithmetic, or a branch whose target is not in a register. */
        NoAccess,
        /** An ordinary load or store. */
        Access,
    } path;
    /** Registers written since the last watched site, and by this site. */
    RegisterSet changedBefore, changedAfter;
    /**
     * A register that has grown by a constant since the last watched site. It
     * does not count as changed, since to add is quicker than to ask QEMU.
     */
    struct Increment
    {
        Reg reg;
        std::int16_t by;
    } increment;
    /** Of a block's first site: whether a sampled run never skims the block.
     */
    bool alwaysFollowed = false;
    /** Of a block's first site: what kind of branch ends the block. */
    Branch ending = Branch::None;
    bool endsInCall = false;
    /** Its entry in a recording's table of code, once a window has it. */
    mutable std::uint32_t recordedAs = Unrecorded;

    static constexpr std::uint32_t Unrecorded = ~0U;
};

} // namespace mtesim::quick
