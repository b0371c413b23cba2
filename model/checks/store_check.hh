#pragma once

#include <vector>

#include "model/arch/access.hh"
#include "model/arch/thread_state.hh"
#include "model/util/counters.hh"
#include "model/util/pace.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * Precise checks of stores. Such a store reads its line as soon as its
 * address is known, is checked when the tags arrive, and commits after that.
 * The reads overlap freely; only `store_check.in_flight` checks do.
 */
class StoreCheck
{
  public:
    StoreCheck(const Settings &settings, Counters &counters);

    /** Whether a store that the core handles this way comes through here. */
    bool applies(Reporting handling) const
    {
        return blocksCommit && handling == Reporting::Sync;
    }

    /**
     * Whether this piece of such a store reads a line. An instruction reads
     * each line once, however many accesses an engine makes of it.
     */
    static bool readsLine(const Access &store, unsigned piece);

    struct Store
    {
        Cycle tagsArrived;
        /** When it would have committed, had it needed no check. */
        Cycle couldCommit;
        /** See Access. */
        bool vectorData = false;
    };

    /** Check the next store in program order. @return When it may commit. */
    Cycle check(const Store &store);

    /** A store that needs no such check has committed. */
    void passUnchecked() { interrupted = true; }

  private:
    Counters &counters;
    const bool blocksCommit;
    const double integerCycles, vectorCycles, restartCycles;
    Pace pace;
    bool interrupted = false;

    /** When each checker is next free, used in turn. Empty if unlimited. */
    std::vector<double> freeAt;
    unsigned next = 0;
};

} // namespace mtesim::model
