#pragma once

#include <functional>

#include "compat/versions.hh"
#include "mem/cache/base.hh"

namespace gem5::mte
{

/** The lines of one of gem5's caches, which it shows only to subclasses. */
class CacheLines
{
  public:
    explicit CacheLines(BaseCache &cache) : tags(*(cache.*View::Tags)) {}

    /** Null if the cache does not have it. */
    const CacheBlk *find(Addr paddr) const { return findLine(tags, paddr); }

    void forEach(const std::function<void(Addr, CacheBlk &)> &visit) const
    {
        tags.forEachBlk([&](CacheBlk &line) {
            if (line.isValid())
                visit(tags.regenerateBlkAddr(&line), line);
        });
    }

  private:
    struct View : BaseCache
    {
        static constexpr auto Tags = &View::tags;
    };

    BaseTags &tags;
};

} // namespace gem5::mte
