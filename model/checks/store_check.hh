#pragma once

#include <vector>

#include "model/arch/access.hh"
#include "model/arch/thread_state.hh"
#include "model/util/counters.hh"
#include "model/util/pace.hh"
#include "model/util/settings.hh"
#include "model/util/time.hh"

namespace mtesim::model
{

/**
 * The checker for stores in sync mode. Such a store reads its line as soon as
 * its address is known, is checked when the tags arrive, and then commits.
 * Reads overlap without limit, but only `store_check.in_flight` checks do.
 */
class StoreCheck
{
  public:
    StoreCheck(const Settings &settings, Counters &counters);

    /** Whether a store with this kind of check needs the checker. */
    bool applies(Reporting handling) const
    {
        return blocksCommit && handling == Reporting::Sync;
    }

    /**
     * Whether this piece of a checked store reads a line. An instruction reads
     * each line once, however many accesses an engine splits it into.
     */
    static bool readsLine(const Access &store, unsigned piece);

    struct Store
    {
        Cycle tagsArrived;
        /** When the store would have committed without a check. */
        Cycle couldCommit;
        bool vectorData = false;
        /** When its tag read missed in the L1, if it did. */
        Cycle tagsMissed = Never;
    };

    /** Check the next store in program order. @return Its commit cycle. */
    Cycle check(const Store &store);

    /** An unchecked store has committed, so the next check must restart. */
    void passUnchecked() { interrupted = true; }

  private:
    Counters &counters;
    const bool blocksCommit;
    const double integerCycles, vectorCycles, restartCycles, missCycles;
    Pace pace;
    bool interrupted = false;

    /** When each checker is next free, used in turn. Empty if unlimited. */
    std::vector<double> freeAt;
    unsigned next = 0;
};

} // namespace mtesim::model
