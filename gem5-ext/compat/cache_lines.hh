#pragma once

#include <functional>

#include "compat/versions.hh"
#include "mem/cache/base.hh"
#include "sim/system.hh"

namespace gem5::mte
{

/**
 * The lines of one of gem5's classic caches, which are protected members.
 * Assumes that looking a line up does not update the replacement state.
 */
class CacheLines
{
  public:
    explicit CacheLines(BaseCache &cache) : tags(*(cache.*View::Tags)) {}

    /** Null if the line is not cached. */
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

/** Assumes that the MSHR queue's `allocated` counts prefetches too. */
inline int
mshrsInUse(const BaseCache &cache)
{
    struct CacheView : BaseCache
    {
        using BaseCache::mshrQueue;
    };
    struct QueueView : MSHRQueue
    {
        using MSHRQueue::allocated;
    };
    return (cache.*&CacheView::mshrQueue).*&QueueView::allocated;
}

/**
 * The requestor ID of a cache's prefetcher, if it has one. Assumes that a
 * prefetcher registers under its own name, and that is `prefetcher`.
 */
inline RequestorID
prefetcherOf(const BaseCache &cache, const System &system)
{
    return system.lookupRequestorId(cache.name() + ".prefetcher");
}

} // namespace gem5::mte
