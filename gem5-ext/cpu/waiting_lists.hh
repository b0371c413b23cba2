#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "isa/operating_system.hh"
#include "model/util/time.hh"

namespace gem5::mte
{

/** Callbacks that wait for a page or a line, in first-come order. */
class WaitingLists
{
  public:
    /** @return Whether this is the first waiter, which must make the request.
     */
    bool join(Addr key, model::Done done)
    {
        auto &list = lists[key];
        list.push_back(std::move(done));
        return list.size() == 1;
    }

    void serve(Addr key)
    {
        const auto list = lists.extract(key);
        for (const auto &done : list.mapped())
            done();
    }

  private:
    std::unordered_map<Addr, std::vector<model::Done>> lists;
};

} // namespace gem5::mte
