#pragma once

#include <array>

#include "quicksim/timing/types.hh"

namespace mtesim::quick
{

/**
 * The lines that a thread has used lately, by virtual address. A sampled run
 * asks at nearly every access, and records only the few that are new here.
 */
class LineFilter
{
  public:
    bool isNewRead(Addr vaddr)
    {
        Addr &entry = entryOf(vaddr);
        if ((entry | Written) == (lineOf(vaddr) | Written))
            return false;
        entry = lineOf(vaddr);
        return true;
    }

    bool isNewWrite(Addr vaddr)
    {
        Addr &entry = entryOf(vaddr);
        if (entry == (lineOf(vaddr) | Written))
            return false;
        entry = lineOf(vaddr) | Written;
        return true;
    }

    void forget(Addr vaddr) { entryOf(vaddr) = 0; }
    void clear() { entries = {}; }

  private:
    static constexpr Addr Written = 1;

    Addr &entryOf(Addr vaddr)
    {
        return entries[vaddr / LineBytes % entries.size()];
    }

    std::array<Addr, 4096> entries{};
};

/** One is enough, because threads take turns. As a global it costs no load. */
inline LineFilter recentLines;

} // namespace mtesim::quick
