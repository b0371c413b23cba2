#pragma once

#include "model/util/registry.hh"

namespace mtesim::model
{

struct CacheShape
{
    unsigned sets, ways;
};

/** How the tag cache picks victims. Each is a file in replacement/. */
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
