#pragma once

#include "model/checks/checked_access.hh"
#include "model/util/counters.hh"
#include "model/util/registry.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

struct CheckRuleContext
{
    const Settings &settings;
    Counters &counters;
    /** The core that this instance of the rule belongs to. */
    unsigned core;
};

/**
 * A plug-in's mechanism in the core. Each core has an instance of every rule
 * that is loaded, unless `mte.timing` is false, and shows it tag instructions
 * and accesses to tagged pages. A rule changes only timing, never a fault.
 * Every default leaves the machine as it is.
 */
class CheckRule
{
  public:
    virtual ~CheckRule() = default;

    /**
     * Whether a store that is checked before commit needs to read its tags.
     * A store that reads none is not checked either. Called when the address
     * is known: out of order and, on O3, on wrong paths too.
     */
    virtual bool readsTags(const CheckedAccess & /* store */) { return true; }

    /**
     * Whether a load may go ahead while an older store to the same bytes is
     * in the store queue. If not, the load waits until the store has drained.
     * A core may ask any number of times about the same pair.
     */
    virtual bool allowsForwarding(const CheckedAccess & /* load */,
                                  const CheckedAccess & /* store */) const
    {
        return true;
    }

    /**
     * Whether a store that has its tags must take its turn in the checker.
     * Called once, in program order, at the head of the ROB.
     */
    virtual bool needsCheck(const CheckedAccess & /* store */) { return true; }

    /**
     * When an instruction may commit, given the cycle that everything else
     * allows. Called once, in program order, at the head of the ROB.
     */
    virtual Cycle commitCycle(const CheckedAccess &, Cycle earliest)
    {
        return earliest;
    }
};

using CheckRules = Registry<CheckRule, const CheckRuleContext &>;

} // namespace mtesim::model
