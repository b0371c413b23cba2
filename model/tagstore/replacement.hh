#pragma once

#include "model/util/registry.hh"

namespace mtesim::model
{

struct CacheShape
{
    unsigned sets, ways;
};

/** The tag cache's replacement policy: a file in replacement/, or a plug-in.
 */
class Replacement
{
  public:
    virtual ~Replacement() = default;

    virtual void inserted(unsigned set, unsigned way) = 0;
    virtual void touched(unsigned set, unsigned way) = 0;

    /** The way to evict from a full set. */
    virtual unsigned victim(unsigned set) = 0;
};

using Replacements = Registry<Replacement, CacheShape>;

} // namespace mtesim::model
