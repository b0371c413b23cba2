#pragma once

#include "model/arch/address.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * The L1's read ports. Loads have priority, and the tag reads of stores use
 * the ports that loads leave free in a cycle. Cycles must not go backwards.
 */
class ReadPorts
{
  public:
    explicit ReadPorts(const Settings &settings)
        : ports(settings.count("core.load_pipes") +
                settings.count("core.load_store_pipes")),
          shared(settings.flag("store_check.uses_load_port"))
    {}

    bool freeForTagRead(Cycle cycle) const
    {
        return !shared || cycle != current || used < ports;
    }

    /** A load or a tag read takes a port. */
    void use(Cycle cycle)
    {
        used = cycle == current ? used + 1 : 1;
        current = cycle;
    }

  private:
    const unsigned ports;
    const bool shared;
    Cycle current = 0;
    unsigned used = 0;
};

} // namespace mtesim::model
