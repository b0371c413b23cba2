#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/arch/address.hh"
#include "model/tagstore/replacement.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** A set-associative, writeback cache of lines of the tag region. */
class TagCache
{
  public:
    explicit TagCache(const Settings &settings);

    /** False for a cache of size 0. */
    bool enabled() const { return !sets.empty(); }

    /** Whether a line is cached. The replacement state does not change. */
    bool contains(Addr line) const;

    /** Access a line, if it is cached. @return Whether it hit. */
    bool lookup(Addr line, bool write);

    /**
     * Insert a line that is not cached.
     * @return A dirty line that has to go to DRAM: the victim or, if the cache
     * is off, the new line.
     */
    std::optional<Addr> insert(Addr line, bool dirty);

  private:
    struct Entry
    {
        Addr line;
        bool dirty;
    };

    unsigned setOf(Addr line) const
    {
        // A division is slow, and the number of sets is usually a power of
        // two.
        const Addr number = line / LineBytes, count = sets.size();
        return count & (count - 1) ? number % count : number & (count - 1);
    }

    unsigned ways;
    std::vector<std::vector<Entry>> sets;
    std::unique_ptr<Replacement> replacement;
};

} // namespace mtesim::model
