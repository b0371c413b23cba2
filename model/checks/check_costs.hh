#pragma once

#include "model/arch/thread_state.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * Which accesses a core spends time checking. The set differs from the
 * accesses whose mismatches are reported: some cores check even with faults
 * off, and some handle async mode as they do sync mode.
 */
class CheckCosts
{
  public:
    explicit CheckCosts(const Settings &settings)
        : enabled(settings.flag("mte.timing")),
          checksWithoutFaults(settings.flag("mte.checks_without_faults")),
          hasAsync(settings.lists("mte.modes", "async"))
    {}

    /** How a checked access of this kind is handled, in the thread's mode. */
    Reporting handling(const ThreadState &thread, AccessKind kind) const
    {
        if (!enabled || thread.checksOverridden)
            return Reporting::None;
        const Reporting asked = reportingIn(thread.mode, kind);
        if (asked == Reporting::None)
            return checksWithoutFaults ? Reporting::Sync : Reporting::None;
        return hasAsync ? asked : Reporting::Sync;
    }

    Reporting handling(const ThreadState &thread, const Access &access) const
    {
        return thread.checks(access) ? handling(thread, access.kind)
                                     : Reporting::None;
    }

  private:
    bool enabled, checksWithoutFaults, hasAsync;
};

} // namespace mtesim::model
