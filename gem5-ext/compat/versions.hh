#pragma once

#include "mem/cache/tags/base.hh"

/**
 * @file
 * Every difference between the supported versions of gem5 that affects us.
 * GEM5_RELEASE is 241 for v24.1.
 */

namespace gem5::mte
{

/** Null if the line is not cached. Assumes non-secure addresses. */
inline CacheBlk *
findLine(const BaseTags &tags, Addr paddr)
{
#if GEM5_RELEASE >= 241
    return tags.findBlock({paddr, false});
#else
    return tags.findBlock(paddr, false);
#endif
}

} // namespace gem5::mte
