#pragma once

#include "model/arch/thread_state.hh"
#include "quicksim/timing/instruction.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/** An entry of the load queue or of the store queue. */
struct Transfer
{
    Access access;
    const Instruction *inst;
    Addr pc;
    /** Its place in the core's sequence of operations. */
    Serial op;
    /** See model::CheckCosts. */
    model::Reporting handling;

    /** Lines that it still waits for, and those that it needs to commit. */
    std::uint16_t linesPending, linesForCommit;
    bool awaitsCheck;
    /** A store that waits until all before it are complete. */
    bool ordered;
    /** A load that was held back, and has to go down its pipe again. */
    bool replayed;
    /** What the older stores will do to a load, as seen at its dispatch. */
    enum class Outlook : std::uint8_t
    {
        PassesThem,
        Forwarded,
        Uncertain,
    } outlook;

    /** When its address had been translated. */
    Cycle translated;
    /** For a store: when it has its data, its tags, and its place in the
     * cache. */
    Cycle executed, tagsArrived, complete;
    /** For a load: no store from this one on is both older and near it. */
    Serial nearStoresEnd;

    /** For a store: the last load that depends on it, or 0. */
    Serial lastReader;

    Transfer *nextDue;

    unsigned pieces() const { return access.pieces[1].size ? 2 : 1; }
};

} // namespace mtesim::quick
