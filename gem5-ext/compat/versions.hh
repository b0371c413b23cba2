#pragma once

#include "mem/cache/tags/base.hh"

/**
 * @file
 * All that differs, for us, between the versions of gem5 that
 * mtesim/gem5/install.py lists. GEM5_RELEASE is 241 for v24.1.
 */

namespace gem5::mte
{

/** Null if the cache does not have it. */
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
