#pragma once

#include "model/checks/checked_access.hh"
#include "quicksim/timing/instruction.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/** An entry of the load queue or of the store queue. */
struct Transfer : model::CheckedAccess
{
    const Instruction *inst;

    /** The lines that the access itself is still reading or writing. */
    std::uint16_t linesPending;
    /** A store that waits until all older stores are complete. */
    bool ordered;
    /** A store that will miss in the TLB once it has all its operands. */
    bool missesAtIssue;
    /** What the older stores will do to a load, as predicted at dispatch. */
    enum class Outlook : std::uint8_t
    {
        Independent,
        Forwarded,
        Uncertain,
    } outlook;

    /** When a load that was held issued again, or else 0. */
    Cycle reissued;
    /** When the address had been translated. */
    Cycle translated;
    /** When a store has its data, and when it has been written to the L1. */
    Cycle dataReady, complete;
    /** For a load: one past the youngest older store that may conflict. */
    Serial nearStoresEnd;
    /** For a load: the older store that it waits for, if any. */
    const Transfer *producer;
    /** For a store: the youngest load that depends on it, or 0. */
    Serial lastReader;

    /** The next transfer whose address is due in the same cycle. */
    Transfer *nextDue;

    unsigned pieces() const { return access.pieces[1].size ? 2 : 1; }
};

} // namespace mtesim::quick
