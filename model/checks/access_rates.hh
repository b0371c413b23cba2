#pragma once

#include "model/util/pace.hh"
#include "model/util/settings.hh"

namespace mtesim::model
{

/**
 * Limits on the sustained throughput of loads and stores, for a core that is
 * slower than its pipes suggest. load() and store() take the cycle in which an
 * access executed, and return the first cycle in which the limit lets it pass.
 */
class AccessRates
{
  public:
    explicit AccessRates(const Settings &settings)
        : loads(settings.number("core.load_rate")),
          checkedLoads(settings.number("load_check.rate")),
          stores(settings.number("core.store_rate"))
    {}

    bool limitLoads() const
    {
        return loads.limited() || checkedLoads.limited();
    }

    bool limitStores() const { return stores.limited(); }

    Cycle load(Cycle ready, bool checked)
    {
        const double turn = loads.take(static_cast<double>(ready));
        return static_cast<Cycle>(checked ? checkedLoads.take(turn) : turn);
    }

    Cycle store(Cycle ready)
    {
        return static_cast<Cycle>(stores.take(static_cast<double>(ready)));
    }

  private:
    Pace loads, checkedLoads, stores;
};

} // namespace mtesim::model
