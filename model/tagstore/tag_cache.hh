#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/arch/address.hh"
#include "model/tagstore/replacement.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/** Which lines of the tag region are held: set-associative, write-back. */
class TagCache
{
  public:
    explicit TagCache(const Settings &settings);

    /** False for size 0, which holds nothing. */
    bool enabled() const { return !sets.empty(); }

    /** Use a line if it is held. */
    bool lookup(Addr line, bool write);

    /**
     * Insert a line that is not held.
     * @return A dirty line that has to go to DRAM: the victim or, if the cache
     * is off, this one.
     */
    std::optional<Addr> insert(Addr line, bool dirty);

  private:
    struct Entry
    {
        Addr line;
        bool dirty;
    };

    unsigned setOf(Addr line) const { return line / LineBytes % sets.size(); }

    unsigned ways;
    std::vector<std::vector<Entry>> sets;
    std::unique_ptr<Replacement> replacement;
};

} // namespace mtesim::model
