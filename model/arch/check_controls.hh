#pragma once

#include <string_view>

#include "model/arch/thread_state.hh"

namespace mtesim::model
{

/** The system registers and PSTATE fields that decide a tag check. */
struct CheckControls
{
    static constexpr std::uint64_t Tcma1 = 1ULL << 58;

    /** SCTLR_EL1 and TCR_EL1. */
    std::uint64_t sctlr = 0, tcr = 0;
    /** The exception level, which is 0 or 1. */
    unsigned level = 0;
    /** PSTATE.TCO */
    bool overridden = false;

    /** TCR_EL1 as --tcma1 has it: `choice` is "kernel", "clear" or "set". */
    static std::uint64_t overridingTcma1(std::uint64_t tcr,
                                         std::string_view choice)
    {
        return choice == "set"     ? tcr | Tcma1
               : choice == "clear" ? tcr & ~Tcma1
                                   : tcr;
    }

    /** SCTLR_EL1.ATA0 or ATA: whether a level may use allocation tags. */
    bool allowsTags(unsigned at) const { return sctlr >> (42 + at) & 1; }

    /** SCTLR_EL1.TCF0 or TCF. */
    Mode modeAt(unsigned at) const
    {
        return static_cast<Mode>(sctlr >> (38 + 2 * at) & 3);
    }

    /**
     * The state under which an access through `pointer` is made. An access
     * that the controls leave unchecked is given as overridden.
     * @param unprivileged LDTR or STTR, which the kernel makes as if at EL0.
     */
    ThreadState stateFor(Pointer pointer, bool unprivileged) const
    {
        const unsigned at = unprivileged ? 0 : level;
        const unsigned range = pointer.isUpper();
        const bool ignores_top_byte = tcr >> (37 + range) & 1;
        // TCMA0 and TCMA1 exempt the tag that an untagged pointer has.
        const bool matches_all = (tcr >> (57 + range) & 1) &&
                                 pointer.tag() == makeTag(range ? 0xf : 0);
        ThreadState state;
        state.mode = modeAt(at);
        state.checksOverridden =
            overridden || matches_all || !ignores_top_byte || !allowsTags(at);
        return state;
    }

    /**
     * Whether an access is counted as checked. The kernel's are, even though
     * Linux asks for no faults there, since a core may still check them.
     */
    bool counts(const ThreadState &state, const Access &access) const
    {
        return state.checks(access) && (level > 0 || state.mode != Mode::None);
    }
};

} // namespace mtesim::model
